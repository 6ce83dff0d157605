"""A package's `hook.patch`, and what a build with it needs beside the driver."""

import shutil
from collections.abc import Sequence
from dataclasses import dataclass, field
from pathlib import Path

from a3d.application import extent
from a3d.application.app import Application
from a3d.system.hook.data_model import require_same_on_ilp32
from a3d.system.hook.patch import NATIVE, as_patch, with_hook
from a3d.system.hook.site import HookSite, Unhookable
from a3d.system.hook.watch import watch_sources
from a3d.system.litex.firmware import write_firmware
from a3d.system.model import System

PATCH = "hook.patch"


@dataclass
class SourceHook:
    """What the README must say of it."""

    is_bare_metal: bool
    hooked: list[HookSite] = field(default_factory=list)
    refused: dict[str, str] = field(default_factory=dict)
    """By a kernel's name, the reason."""
    firmware_problem: str = ""
    watched: list[str] = field(default_factory=list)
    """The files of which the driver notices any change."""


def write_hook(
    app: Application, system: System, sites: Sequence[HookSite], out: Path
) -> SourceHook:
    """Add to the package in `out`, which has its `driver/`, the hook of each kernel that can have one."""
    hook = SourceHook(is_bare_metal=system.board.device.is_routed_by_open_tools)
    texts: dict[str, str] = {}
    for site in sites:
        try:
            changed = with_hook(app, site, texts)
            if hook.is_bare_metal:
                _require_fit_for_bare_metal(app, site)
            watch = watch_sources(app, [*hook.hooked, site], changed)
        except Unhookable as reason:
            hook.refused[site.host.title] = str(reason)
        else:
            hook.hooked.append(site)
            texts = changed
    if not texts:
        return hook

    texts, hook.watched = watch.texts, watch.files
    (out / "driver/kernels/sources.cpp").write_text(watch.driver_source, encoding="utf-8")
    (out / PATCH).write_bytes(as_patch(app, texts))
    folder = out / "driver" / "hook"
    folder.mkdir()
    runtime = Path(extent.__file__).parent / "native" / "runtime"
    shutil.copy(NATIVE / "linux_extents.cpp", folder)
    for name in ("heap.cpp", "mappings.cpp", "runtime.h"):
        shutil.copy(runtime / name, folder)
    if hook.is_bare_metal:
        unit = hook.hooked[0].function.unit
        hook.firmware_problem = write_firmware(app, unit, texts, system, out / "firmware")
    return hook


def _require_fit_for_bare_metal(app: Application, site: HookSite) -> None:
    """There, the driver knows no object's extent, and pointers have 32 bits."""
    unknown = "which only a build for Linux can find"
    if site.packed_regions:
        raise Unhookable(f"it needs the exact extent of `{site.packed_regions[0]}`, {unknown}")
    if site.host.needs_extents:
        raise Unhookable(
            f"a guard of its number formats needs the exact extents of its arrays, {unknown}."
            " Without a `tolerance` it has no such guard"
        )
    require_same_on_ilp32(app, site)
