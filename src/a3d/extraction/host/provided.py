"""The generated host code for our library's variables: character tables and the queue of output."""

from a3d.extraction.closure.model import CallClosure, Print, PrintArgument, is_library

_ADDRESSES = {
    "a3d_character_classes": "character_table<uint16_t, character_classes>()",
    "a3d_lower_case": "character_table<int32_t, lower_case>()",
    "a3d_upper_case": "character_table<int32_t, upper_case>()",
    "a3d_printed": "queue().lengths()",
    "a3d_printed_words": "queue().words()",
    "a3d_printed_reals": "queue().reals()",
    "a3d_printed_streams": "queue().streams()",
}
"""By variable, the expression of `provided.h` that gives its address."""


def provided_addresses(closure: CallClosure) -> dict[int, str]:
    """By its position, the expression for each variable that the host provides."""
    return {
        position: _ADDRESSES[variable.symbol]
        for position, variable in enumerate(closure.variables)
        if is_library(variable.unit) and variable.symbol in _ADDRESSES
    }


def print_statements(call: Print) -> list[str]:
    """Those that take one call's arguments from the queue `next`, in order, and make it."""
    statements: list[str] = []
    values = [
        _argument(argument, f"argument{position}", statements)
        for position, argument in enumerate(call.arguments)
    ]
    if call.function == "<<":
        return [*statements, f"*{values[0]} << {values[1]};"]
    return [*statements, f"{call.function}({', '.join(values)});"]


def _argument(argument: PrintArgument, name: str, statements: list[str]) -> str:
    """Its expression, after adding the statements that read it."""
    if argument.kind == "fixed":
        return argument.cpp
    if argument.kind in ("text", "string"):
        statements += [f"Vector<char> {name};", f"next.text({name});"]
        if argument.kind == "string":  # It may have zeros inside.
            return f"{argument.cpp}({name}.data(), {name}.size() - 1)"
        return f"{name}.data()"
    is_manipulator = argument.cpp.startswith("std::set")
    conversion = argument.cpp if is_manipulator else f"({argument.cpp})"
    statements.append(f"auto {name} = {conversion}(next.{argument.kind}());")
    return name
