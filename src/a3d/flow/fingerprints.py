"""A rule's parameter: a hash of the settings, source and tools that it depends on.

Snakemake's own `code` and `software-env` triggers go by paths and file times, and would repeat every
job when a3d is installed elsewhere.
"""

import functools
import re
from pathlib import Path

from a3d.application.workload import Workload
from a3d.flow.plan import Plan, Step
from a3d.support import process
from a3d.support.cache import digest
from a3d.support.paths import PACKAGE, PROMPTS, ROOT

# Parsing every module would take most of the time of a run with nothing to do.
_IMPORT = re.compile(r"^ *from a3d\.?([\w.]*) import (\([^)]*\)|.*)", re.MULTILINE)
_RUN_AS_PROGRAM = re.compile(r'"-m",\s*"a3d\.([\w.]+)"')
_MODEL = ["llm.mode", "llm.model", "llm.effort", "llm.roles", "llm.replay"]
_FRAME = ("flow/frame.py", "flow/context.py", "flow/results.py", "flow/plan.py", "flow/config/")
"""What every job imports, and what shapes no product."""
_AGENTS = ("agents/", "flow/roles/")


def fingerprint(name: str, step: Step, plan: Plan, workload: Workload) -> str:
    """The hash for one rule. What it inherits from earlier rules comes through its input files."""
    has_agents = plan.uses_agents and bool(step.prompts)
    terms = _settings(plan, step.settings + _MODEL if has_agents else step.settings)
    terms += [repr(getattr(workload, key)) for key in step.workload]
    terms += [process.version(tool) for tool in step.tools]
    if step.application:
        terms.append(plan.application)
    if step.production and plan.config.target.board:
        terms.append(f"for a card, with {plan.production!r}")
        if step.stage == "profile" and not workload.tolerance.exact:
            terms.append("with a tolerance")  # Scatters of reals then count as parallel.
    if has_agents:
        terms += [PROMPTS / f"{prompt}.md" for prompt in step.prompts]

    script = ROOT / "scripts" / f"{name}.py"
    terms.append(script)
    roots = set(_imports(script.read_text(encoding="utf-8")))
    if step.backend:
        terms.append(plan.backend().identity())
        roots.add(f"backends/{plan.config.hls.backend}.py")
    terms += map(_file_digest, _closure(roots, has_agents))
    return digest(terms)


def _closure(roots: set[str], with_agents: bool) -> list[str]:
    """Some modules, those that they import however indirectly, and their packages' data files.

    Each is a path from the package's folder.
    """
    pending = set(roots)
    ignored = _FRAME if with_agents else _FRAME + _AGENTS
    modules: set[str] = set()
    while pending:
        module = pending.pop()
        if module not in modules and not module.startswith(ignored):
            modules.add(module)
            pending |= _module_imports(module)
    packages = {module.rpartition("/")[0] for module in modules}
    return sorted(modules.union(*map(_data_files, packages)))


def _settings(plan: Plan, keys: list[str]) -> list[str | Path]:
    """The chosen settings. One that names a file counts by its contents."""
    chosen = [
        value if isinstance(value, Path) else f"{section}.{name}={value!r}"
        for section, values in plan.config
        for name, value in values
        if section in keys or f"{section}.{name}" in keys
    ]
    is_mapped = "technology" in keys or "technology.liberty" in keys
    if is_mapped and isinstance(plan.config.technology.liberty, list):
        chosen += plan.config.technology.liberty_files
    return chosen


@functools.cache
def _modules() -> frozenset[str]:
    return frozenset(str(file.relative_to(PACKAGE)) for file in PACKAGE.rglob("*.py"))


def _imports(text: str) -> frozenset[str]:
    """The modules of a3d that some source imports, or starts with `python -m`."""
    names = {name.replace(".", "/") + ".py" for name in _RUN_AS_PROGRAM.findall(text)}
    for parent, members in _IMPORT.findall(text):
        path = parent.replace(".", "/")
        names.add(f"{path}.py")
        names.update(f"{path}/{member}.py" for member in re.findall(r"\w+", members))
    return _modules() & names


@functools.cache
def _module_imports(module: str) -> frozenset[str]:
    """A module that imports by name may import any other of its package."""
    text = (PACKAGE / module).read_text(encoding="utf-8")
    if "import_module" not in text:
        return _imports(text)
    package = module.rpartition("/")[0]
    return _imports(text) | {each for each in _modules() if each.rpartition("/")[0] == package}


@functools.cache
def _data_files(package: str) -> frozenset[str]:
    """The C++, Verilog and templates that a package ships."""
    files = []
    for entry in (PACKAGE / package).iterdir():
        if entry.is_file():
            files.append(entry)
        elif entry.name != "__pycache__" and not (entry / "__init__.py").exists():
            files += [file for file in entry.rglob("*") if file.is_file()]
    return frozenset(str(file.relative_to(PACKAGE)) for file in files if file.suffix != ".py")


@functools.cache
def _file_digest(path: str) -> str:
    return digest([PACKAGE / path])
