"""Finds, in the results of a run, the libraries that stand in for a workload's kernels."""

import sys
from pathlib import Path
from typing import TYPE_CHECKING, Literal

from a3d.application.build import build_key
from a3d.application.profiling.model import KernelSite
from a3d.application.workload import Located, Workload
from a3d.dse.measurement import FRONT
from a3d.flow.config.layers import own_settings_digest
from a3d.flow.edits import Edit
from a3d.flow.job import Job
from a3d.flow.plan import PLAN, Plan
from a3d.flow.results import Results
from a3d.support.errors import A3dError

if TYPE_CHECKING:
    from a3d.verification.offload.on_card import CardHost

Form = Literal["original", "prepared", "numerics", "rtl", "system"]
FORMATTED: tuple[Form, ...] = ("numerics", "rtl", "system")
"""The forms that compute in the chosen number formats."""
_MADE_BY = {"prepared": "prepare", "numerics": "numerics", "rtl": "baseline"}


def stored_results(located: Located, out: Path) -> Results:
    """The results of a workload's last run under `out`."""
    if not (out / located.name / PLAN).exists():
        raise A3dError(
            f"{out} holds no results for {located.name}."
            " `a3d run` makes them; --out says where they are."
        )
    plan = Plan.load(out / located.name / PLAN)
    plan.workload_file = located.file  # The user's edits lie beside it, and it may have moved.
    return Results(out, plan)


def finished_run(located: Located, out: Path) -> Results:
    """The results under `out`, which must hold a build of the workload as it is now."""
    results = stored_results(located, out)
    key = build_key(located, results.plan.config.application)
    if key != results.plan.fingerprints["build"] or not results.plan.steps:
        raise A3dError(
            f"the source or build of {located.name} has changed since its last run, or the way a3d builds has."
            " Use `a3d run` again."
        )
    if own_settings_digest(located) != results.plan.own_settings:
        raise A3dError(
            f"the `settings` of {located.name} have changed since its last run. Use `a3d run` again."
        )
    if not results.up_to_date(results.job("build")):
        raise A3dError(f"{located.name} has not been built. Use `a3d run` first.")
    return results


def finished_kernel(results: Results, name: str | None, step: str, workload: str) -> KernelSite:
    """The kernel that `--kernel` names, or else the first, which must have passed a step."""
    kernels = results.kernels() if results.up_to_date(results.job("profile")) else []
    kernel = next((kernel for kernel in kernels if name in (None, kernel.name, kernel.slug)), None)
    if kernels and kernel is None:
        raise A3dError(
            f"--kernel: the run's kernels are {', '.join(kernel.name for kernel in kernels)}"
        )
    if kernel is None or not results.up_to_date(results.job(step, kernel.slug)):
        raise A3dError(
            f"the {step} stage has not passed. Do `a3d run {workload} --until {step}` first."
        )
    return kernel


def require_fresh_formats(results: Results, workload: Workload, kernel: KernelSite) -> None:
    """Refuse formats that were chosen for another `tolerance` or `check` than the workload has now."""
    name = results.plan.name
    checked = results.application_check(results.job("numerics", kernel.slug))
    changed = {
        "tolerance": checked.tolerance != workload.tolerance,
        "check": checked.check != workload.check,
    }
    for key, has_changed in changed.items():
        if has_changed:
            raise A3dError(
                f"the `{key}` of {name} has changed since its last run. Use `a3d run` again."
            )


def replacements(
    results: Results, workload: Workload, form: Form, wanted: list[str], scratch: Path
) -> list[tuple[KernelSite, Path, Path]]:
    """Each kernel that has this form, with its folder and a library in `scratch` made from its files as they are."""
    if form == "original":
        return []
    if form == "rtl" and not results.plan.backend().has_native_ports:
        raise A3dError(
            f"--with rtl needs designs of the built-in engine, not of {results.plan.config.hls.backend}"
        )
    passed = [state.job for state in results.states() if state.passed]
    kernels = results.kernels() if results.job("profile") in passed else []
    ready = [kernel for kernel in kernels if results.job(_MADE_BY[form], kernel.slug) in passed]
    if not ready:
        raise A3dError(
            f"no kernel of {results.plan.name} has an up-to-date {form} form. Use `a3d run` first."
        )
    if form in FORMATTED:
        for kernel in ready:
            require_fresh_formats(results, workload, kernel)
        _require_whole_check(results, ready)
    designs = {
        kernel.slug: _designs(results, kernel.slug, passed) for kernel in ready if form == "rtl"
    }
    for name in wanted:
        if not any(name in each for each in designs.values()):
            raise A3dError(
                f"there is no design `{name}`. {results.folder / 'pareto.csv'} lists the verified ones."
            )
    found = []
    for kernel in kernels:
        if kernel not in ready:
            print(
                f"a3d: {kernel.name} has no up-to-date {form} form and stays as it is",
                file=sys.stderr,
            )
            continue
        out, design = scratch / kernel.slug, None
        out.mkdir()
        if form == "rtl":
            name = next(
                name for name in [*wanted, *designs[kernel.slug]] if name in designs[kernel.slug]
            )
            design = designs[kernel.slug][name]
            verified = (
                ""
                if _simulation(results, design) in passed
                else ", which is not verified as it stands"
            )
            verified = (
                ", which the coverage stage found wrong"
                if name == results.refuted(kernel.slug)
                else verified
            )
            print(f"a3d: {kernel.name} runs on design {name}{verified}", file=sys.stderr)
        folder = results.kernel_folder(kernel.slug)
        found.append(
            (kernel, folder, _library(folder, form, design, results.edit(kernel.slug), out))
        )
    return found


def require_card(results: Results, workload: Workload) -> None:
    """Refuse results that have no card, or whose card is for another workload than this is now."""
    name = results.plan.name
    if results.plan.board() is None:
        raise A3dError(
            f"{name} was run without a target, so it has no card."
            " Add `settings: {target: u250}` to its workload.yaml, and use `a3d run` again."
        )
    if workload.production != results.plan.production:
        raise A3dError(
            f"the `production` of {name} has changed since its last run. Use `a3d run` again."
        )
    slugs = results.kernels_with_fronts() if results.up_to_date(results.job("profile")) else []
    if not slugs:
        raise A3dError(f"no kernel of {name} has an up-to-date front. Use `a3d run` first.")
    kernels = [results.candidates()[slug] for slug in slugs]
    for kernel in kernels:
        require_fresh_formats(results, workload, kernel)
    _require_whole_check(results, kernels)


def on_card(
    results: Results, workload: Workload, wanted: list[str], scratch: Path
) -> tuple[list[tuple[KernelSite, Path, Path]], "CardHost"]:
    """As `replacements`, where each kernel's library is the simulator of their one card."""
    from a3d.flow.card import system_folder
    from a3d.flow.host import host_of
    from a3d.system.model import SYSTEM, System
    from a3d.system.simulation.card import SIMULATOR

    require_card(results, workload)
    folder = system_folder(results, wanted, scratch)
    system = System.load(folder / SYSTEM)
    host = host_of(results, system)
    for core, (kernel, _) in zip(system.cores, host.kernels, strict=True):
        place = f"{system.board.name} as design {core.design_id}"
        print(f"a3d: {kernel.name} runs on a simulated {place}", file=sys.stderr)
    return [(kernel, own, folder / SIMULATOR) for kernel, own in host.kernels], host


def _require_whole_check(results: Results, kernels: list[KernelSite]) -> None:
    """Refuse formats that are known to be wrong together, and warn if that is not known."""
    is_needed = len(kernels) > 1 or results.checked_on_another_application(kernels[0].slug)
    check = results.whole_check()
    if is_needed and check.record and check.failed:
        raise A3dError(
            f"{results.plan.name} has failed its application check: {check.record.message}"
        )
    if is_needed and not check.passed:
        print(
            "a3d: the application has not been checked with just these kernels as they are",
            file=sys.stderr,
        )


def _designs(results: Results, kernel: str, passed: list[Job]) -> dict[str, Job]:
    """The up-to-date designs by id: the last front from its fastest, then the baseline, then the other points."""
    made = (job for job in passed if job.kernel == kernel and job.step in ("baseline", "dse_point"))
    # An infeasible point's files are empty.
    feasible = (job for job in made if (job.folder / "design.json").stat().st_size)
    designs = {job.item or job.step: job for job in feasible}
    front = (
        results.front(kernel).designs
        if (results.job("pareto", kernel).folder / FRONT).exists()
        else []
    )
    wrong = results.refuted(kernel)
    return {
        each.id: designs[each.id] for each in front if each.id in designs and each.id != wrong
    } | designs


def _simulation(results: Results, design: Job) -> Job:
    return results.job("cosimulation" if design.item else "synthesis", design.kernel, design.item)


def _library(folder: Path, form: Form, design: Job | None, edit: Edit, out: Path) -> Path:
    from a3d.dse.verify import build_simulator
    from a3d.numerics import convert

    if form == "prepared":
        with edit.applied(folder / "prepare") as prepared:
            return convert.prepared_library(prepared, out)
    hardware = build_simulator(design.folder, folder / "numerics", out) if design else None
    return convert.native_library(folder / "numerics", hardware, out)
