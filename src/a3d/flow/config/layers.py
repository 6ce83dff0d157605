"""Builds a workload's configuration: the defaults, then its own `settings:`, then the command line."""

from collections.abc import Iterable, Mapping
from pathlib import Path
from typing import Any

from pydantic import ValidationError

from a3d.application.workload import Located
from a3d.flow.config.model import Config
from a3d.support.cache import digest
from a3d.support.errors import A3dError
from a3d.support.validation import explain
from a3d.support.yamlfile import parse_yaml


def parse_assignments(assignments: Iterable[str]) -> dict[str, str]:
    """`KEY=VALUE` words as a mapping; the last of a key holds."""
    pairs = {}
    for assignment in assignments:
        key, equals, value = assignment.partition("=")
        if not equals or not key.strip():
            raise A3dError(f"--set takes KEY=VALUE, such as dse.max_banks=1, not `{assignment}`")
        pairs[key.strip()] = value
    return pairs


def _nest(layer: Mapping[str, Any]) -> dict[str, Any]:
    """Spell `a.b: 1` as `a: {b: 1}`. Text stays text for pydantic to convert, except for null, lists and mappings."""
    nested: dict[str, Any] = {}
    for key, value in layer.items():
        if isinstance(value, str) and (value == "null" or value.startswith(("[", "{"))):
            value = parse_yaml(value, f"the value of {key}")
        section, dot, name = str(key).partition(".")
        if dot:
            value = {name: value}
        elif section == "target" and not isinstance(value, dict):
            value = {"board": value}
        earlier = nested.get(section)
        nested[section] = (
            earlier | value if isinstance(earlier, dict) and isinstance(value, dict) else value
        )
    return {
        section: value
        for section, value in nested.items()
        if value is not None or section not in Config.model_fields
    }


def checked(layer: Mapping[str, Any], folder: Path, origin: str) -> dict[str, dict[str, Any]]:
    """The settings that a layer gives, with its paths made absolute from `folder`."""
    try:
        given = Config.model_validate(_nest(layer)).model_dump(exclude_unset=True)
    except ValidationError as error:
        raise A3dError(f"{origin}: {explain(error, Config)}") from None
    for section, values in given.items():
        for name, value in values.items():
            if isinstance(value, Path):
                values[name] = folder / value.expanduser()
                if not values[name].is_file():
                    raise A3dError(f"{origin}: `{section}.{name}`: there is no file {values[name]}")
            elif isinstance(value, list) and all(isinstance(each, Path) for each in value):
                values[name] = [folder / each.expanduser() for each in value]
                if missing := [each for each in values[name] if not each.exists()]:
                    raise A3dError(
                        f"{origin}: `{section}.{name}`: there is no file or folder {missing[0]}"
                    )
    return given


def configure(located: Located, overrides: Mapping[str, Any], folder: Path) -> Config:
    """The configuration for a workload. Relative paths in `overrides` start from `folder`."""
    workload = located.workload
    own = (
        {"dse.space": str(located.folder / workload.dse)} if workload.dse else {}
    ) | workload.settings
    lower, upper = (
        checked(own, located.folder, f"{located.file}: settings"),
        checked(overrides, folder, "settings"),
    )
    return Config.model_validate(
        {section: lower.get(section, {}) | upper.get(section, {}) for section in lower | upper}
    )


def own_settings_digest(located: Located) -> str:
    """A hash of those of a workload's `settings:` that shape its build, formats and card."""
    given = checked(located.workload.settings, located.folder, f"{located.file}: settings")
    terms = [repr(sorted(given.get(name, {}).items())) for name in ("application", "numerics")]
    board = given.get("target", {}).get("board")
    return digest([*terms, board] if board else terms)
