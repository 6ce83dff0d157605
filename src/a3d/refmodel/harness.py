"""The C++ and SystemVerilog that a3d puts around a model, a testbench and the golden RTL."""

from pathlib import Path

import jinja2

from a3d.refmodel.interface import Interface

NATIVE = Path(__file__).parent / "native"


def render(template: str, **values: object) -> str:
    """One of the templates, filled in."""
    templates = jinja2.Environment(
        loader=jinja2.FileSystemLoader([NATIVE, NATIVE.with_name("briefs")]),
        trim_blocks=True,
        keep_trailing_newline=True,
        undefined=jinja2.StrictUndefined,
    )
    return templates.get_template(f"{template}.j2").render(values)


def harness_files(interface: Interface) -> dict[str, str]:
    """What makes programs of `model.h` and `testbench.cpp`."""
    fixed = {name: (NATIVE / name).read_text(encoding="utf-8") for name in ("bench.h", "testbench_main.cpp")}
    return fixed | {"model_main.cpp": render("model_main.cpp", interface=interface)}
