"""Puts the hook into the application's source, and has the compiler confirm what it then means.

    int f(int *p) {      =>      int f(int *p) {
      BODY                         frame = {p};
    }                              if (a3d_enter_f(frame) == DONE) return frame.result;
                                   BODY
                                 }

The file that can name a global reports its address from a constructor, as `extraction/host/hook.py`
has it do in IR.
"""

import re
import tempfile
from collections.abc import Mapping
from pathlib import Path

from a3d.application.app import Application
from a3d.application.cuda import frontend
from a3d.extraction.closure.model import Symbol, is_library
from a3d.llvm.model import Constant, Global
from a3d.llvm.module import Module
from a3d.llvm.nests import split_symbol
from a3d.llvm.symbols import demangle
from a3d.support import cpp, process
from a3d.support.templates import fill
from a3d.system.hook.signature import frame_slots
from a3d.system.hook.site import HookSite, Unhookable

NATIVE = Path(__file__).parent / "native"
_BYTE_ORDER_MARK = "\ufeff"
_QUALIFIED_NAME = re.compile(r"[A-Za-z_]\w*(::[A-Za-z_]\w*)*")


def with_hook(app: Application, site: HookSite, earlier: Mapping[str, str]) -> dict[str, str]:
    """By path, the files that `earlier` hooks have changed, with one more kernel's hook."""
    kernel = site.function
    _require_own_function(app, site)
    by_unit: dict[str, dict[int, Symbol]] = {kernel.unit: {}}
    for number, symbol in site.needed_symbols.items():
        if is_library(symbol.unit):
            raise Unhookable(f"it needs the address of {symbol.symbol}, which is a library's")
        by_unit.setdefault(symbol.unit, {})[number] = symbol

    texts = dict(earlier)
    for unit, symbols in by_unit.items():
        file = _file_of(app, unit)
        text = texts.get(file) or _read(app, file)
        if unit == kernel.unit:
            text = _with_entry(app, site, text)
        names = {number: _source_name(symbol) for number, symbol in symbols.items()}
        values = {
            "slug": site.host.slug,
            "text": text.removeprefix(_BYTE_ORDER_MARK),
            "names": names,
            "is_char_signed": "-funsigned-char" not in app.unit(unit).arguments,
        }
        texts[file] = fill(NATIVE / "file.c.j2", values)
        _confirm(app, site, unit, symbols, texts)
    return texts


def as_patch(app: Application, texts: Mapping[str, str]) -> bytes:
    """The changes in the form that `patch -p1` takes."""
    with tempfile.TemporaryDirectory() as scratch:
        for file, text in texts.items():
            for side, content in (("a", _read(app, file)), ("b", text)):
                path = Path(scratch, side, file)
                path.parent.mkdir(parents=True, exist_ok=True)
                path.write_bytes(content.encode())
        command = ["git", "diff", "--no-index", "--no-prefix", "a", "b"]
        unconfigured = {"GIT_CONFIG_GLOBAL": "/dev/null", "GIT_CONFIG_NOSYSTEM": "1"}
        finished = process.run(command, cwd=Path(scratch), env=unconfigured, check=False)
    if finished.status != 1:  # That means that there are differences.
        raise process.ToolFailed(f"git cannot compare the hooked source\n{finished.tail()}")
    return finished.raw_stdout


def _require_own_function(app: Application, site: HookSite) -> None:
    kernel, closure = site.function, site.closure
    if split_symbol(kernel.symbol)[1]:
        raise Unhookable("it is a loop nest. Make it a function, and name that in `kernels`")
    if kernel.file != _file_of(app, kernel.unit):
        raise Unhookable(f"it is in {kernel.file}, which other files may include with other macros")
    callees = {target.symbol for target in closure.targets}
    for function in closure.functions:
        if not is_library(function.unit):
            callees.update(Module(app.emit_ir(function.unit)).callees(function.symbol))
    if kernel.symbol in callees:
        raise Unhookable("it calls itself, and the hook cannot tell an inner call from the first")


def _file_of(app: Application, name: str) -> str:
    unit = app.unit(name)
    source = Path(unit.source)
    if not source.is_relative_to(app.root):
        raise Unhookable(f"{source.name} lies outside the application's source")
    file = str(source.relative_to(app.root))
    if frontend.is_cuda([*unit.arguments, unit.source]):
        raise Unhookable(f"{file} is CUDA")
    if sum(other.source == unit.source for other in app.units) > 1:
        raise Unhookable(f"the build compiles {file} in several ways, and the card has only one")
    return file


def _read(app: Application, file: str) -> str:
    try:
        return (app.root / file).read_bytes().decode()
    except UnicodeError:
        raise Unhookable(f"{file} is not in UTF-8") from None


def _source_name(symbol: Symbol) -> str:
    name = demangle(symbol.symbol).replace("(anonymous namespace)::", "")
    if not _QUALIFIED_NAME.fullmatch(name):
        raise Unhookable(
            f"it uses `{name}`, which has no name outside a function. Declare it at file scope"
        )
    return name


def _with_entry(app: Application, site: HookSite, text: str) -> str:
    """`text` may have other hooks, so the function is found by its place among its namesakes."""
    kernel = site.function
    module = Module(app.emit_ir(kernel.unit))
    function = module.function(kernel.symbol)
    arguments, result = frame_slots(module, function)
    name = module.metadata[function.metadata["dbg"]].word("name").partition("<")[0]
    originals = _bodies(_read(app, kernel.file).encode(), name)
    places = [n for n, (lines, _) in enumerate(originals) if kernel.line in lines]
    bodies = _bodies(text.encode(), name)
    if len(places) != 1 or len(bodies) != len(originals):
        raise Unhookable(
            f"there is no plain definition at {kernel.file}:{kernel.line}."
            " A constructor, a lambda or a function that a macro defines cannot have the hook"
        )
    values = {
        "slug": site.host.slug,
        "frame_size": site.closure.frame_size,
        "arguments": arguments,
        "result": result,
    }
    entry = "\n" + fill(NATIVE / "entry.c.j2", values).rstrip()
    source, (_, start) = text.encode(), bodies[places[0]]
    return source[:start].decode() + entry + source[start:].decode()


def _bodies(source: bytes, name: str) -> list[tuple[range, int]]:
    """For each function of some name, the lines of its head, and the offset after its `{`."""
    found = []
    for node in cpp.nodes(source):
        # A constructor has no type, and has done some of its work before its body.
        if node.type != "function_definition" or not node.child_by_field_name("type"):
            continue
        body, declarator = map(node.child_by_field_name, ("body", "declarator"))
        is_named = re.search(rf"(?<!\w){re.escape(name)}\s*\(", cpp.text_of(declarator))
        if body and body.type == "compound_statement" and is_named:
            lines = range(node.start_point.row + 1, body.start_point.row + 2)
            found.append((lines, body.start_byte + 1))
    return found


def _confirm(
    app: Application,
    site: HookSite,
    unit: str,
    symbols: Mapping[int, Symbol],
    texts: Mapping[str, str],
) -> None:
    """Require that it compiles, that only the kernel has the hook, and that names mean the same."""
    file, slug = _file_of(app, unit), site.host.slug
    try:
        module = Module(app.emit_ir_with(unit, texts))
    except process.ToolFailed as error:
        errors = re.findall(r"error: (.*)", str(error)) or [str(error)]
        raise Unhookable(f"with the hook, {file} does not compile: {errors[0]}") from None

    entries, reported = [], {}
    for name in module.definitions_using(["a3d_"]):
        for call in module.function(name).instructions():
            if call.callee == f"a3d_enter_{slug}":
                entries.append(name)
            elif call.callee == f"a3d_symbol_{slug}":
                _, number, address = call.operands
                assert isinstance(number, Constant)
                reported[number.value] = address.name if isinstance(address, Global) else None
    if entries != ([site.function.symbol] if unit == site.function.unit else []):
        raise Unhookable("other functions, such as instances of its template, share its source")
    for position, symbol in symbols.items():
        if reported.get(position) != symbol.symbol:
            name = _source_name(symbol)
            raise Unhookable(f"at the end of {file}, `{name}` is not what the kernel means by it")
