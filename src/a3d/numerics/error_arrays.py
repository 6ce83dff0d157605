"""Gives a port's elements their own running error bounds, in a local array beside it.

A port has no room for bounds, and the hardware's interface must stay that of the prepared kernel.
So the body gets a view of both arrays, under the port's name:

    void kernel(x_t x[N]) {        void kernel(Plain<double> x[N]) {
                                     static Ieee<double> x_errors[N];     all are marked as unwritten
      x[i] += ...;            ->     Tracked<...> x_tracked(x, x_errors);
    }                                { auto x = x_tracked;  x[i] += ...; }
                                   }
"""

from a3d.abi.interface import Interface
from a3d.numerics.formats import Allowance, Formats
from a3d.numerics.source import SourceEdit, TopFunction, child


def with_error_arrays(source: bytes, interface: Interface, formats: Formats) -> bytes:
    """The kernel, with such an array for each written port whose allowance is not checked."""
    allowances = {
        name: group.running_error
        for name, group in formats.groups.items()
        if isinstance(group.running_error, Allowance) and not group.running_error.checked
    }
    if not allowances:
        return source

    top = TopFunction(source, interface.top)
    edits, arrays, views = [], [], []
    for port, parameter in zip(interface.ports, top.parameters, strict=True):
        if port.group not in allowances:
            continue
        native = formats.groups[port.group].native_cpp
        element = child(parameter, "type")
        edits.append(
            SourceEdit(element.start_byte, element.end_byte, f"a3d::running::Plain<{native}>")
        )
        if port.direction == "in":
            continue

        name, depth = port.name, port.depth or 1
        errors, tracked = top.new_name(f"{name}_errors"), top.new_name(f"{name}_tracked")
        allowance = allowances[port.group]
        is_limited = str(allowance.is_limited).lower()
        view = f"a3d::running::Tracked<{native}, {allowance.exponents}, {is_limited}>"
        arrays += [
            f"static a3d::Ieee<{native}> {errors}[{depth}];",
            f"{top.new_name(f'CLEAR_{errors.upper()}')}:",
            f"for (int i = 0; i < {depth}; i++) {errors}[i] = a3d::running::UNWRITTEN;",
            f"{view} {tracked}{{{name if port.depth else f'&{name}'}, {errors}}};",
        ]
        views.append(f"const auto {name} = {tracked}{'' if port.depth else '[0]'};")

    heading = "// Each of these ports keeps the bounds on its elements' errors in an array."
    opening = "".join(f"\n  {line}" for line in [heading, *arrays, "{", *views])
    edits += [
        SourceEdit.at(top.body.start_byte + 1, opening),
        SourceEdit.at(top.body.end_byte - 1, "  }\n"),
    ]
    return top.edited(edits)
