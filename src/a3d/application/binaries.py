"""Reading and patching the files that a build produces."""

import io
import mmap
import re
from collections.abc import Callable, Collection, Iterable, Iterator
from pathlib import Path
from typing import cast

from elftools.common.exceptions import ELFError
from elftools.elf.dynamic import DynamicSegment
from elftools.elf.elffile import ELFFile
from elftools.elf.sections import SymbolTableSection
from elftools.elf.segments import NoteSegment

from a3d.application.wrapper import MARK
from a3d.support import process

_MARK = re.compile(MARK.format(r"([\w-]+)").encode())
_ARCHIVE = b"!<arch>\n"
_MEMBER_HEADER = 60
_FILE_TYPE, _RELOCATABLE = slice(16, 18), b"\x01\0"
_MEMBER_SIZE = slice(48, 58)
_SYMBOL_TABLES = (b"/", b"/SYM64/")


def is_binary(file: Path) -> bool:
    """Whether this is an object file, a library or an executable."""
    with file.open("rb") as stream:
        return stream.read(len(_ARCHIVE)).startswith((b"\x7fELF", _ARCHIVE, b"!<thin>\n"))


def units_in(file: Path) -> list[str]:
    """The ids of the units in an object file, archive or program."""
    with file.open("rb") as stream, mmap.mmap(stream.fileno(), 0, access=mmap.ACCESS_READ) as data:
        return _units(data)


def objects(file: Path) -> Iterator[tuple[str, bytes]]:
    """The id of each unit in an object file or an archive, with the object that holds it."""
    data = file.read_bytes()
    members = [body for _, body in _members(data)] if data.startswith(_ARCHIVE) else [data]
    # A shared library's own objects are inputs of its link.
    relocatable = (each for each in members if each[_FILE_TYPE] == _RELOCATABLE)
    return ((unit, member) for member in relocatable for unit in _units(member))


def names(data: bytes, symbols: Collection[str]) -> bool:
    """Whether an object uses or defines one of some symbols."""
    # Reading the table is slow, and a search of the bytes alone would find `err` in `stderr`.
    likely = [symbol for symbol in symbols if f"{symbol}\0".encode() in data]
    if not likely:
        return False
    table = ELFFile(io.BytesIO(data)).get_section_by_name(".symtab")
    assert isinstance(table, SymbolTableSection), "every object file of the wrapper's has one"
    return any(table.get_symbol_by_name(symbol) for symbol in likely)


def constants(data: bytes) -> bytes:
    """An object's read-only data, with a NUL before each section."""
    sections = ELFFile(io.BytesIO(data)).iter_sections()
    return b"".join(b"\0" + each.data() for each in sections if each.name.startswith(".rodata"))


def units_at(file: Path, addresses: Iterable[int]) -> dict[int, str]:
    """The id of the unit whose code lies at each address of a program, where there is one."""
    found = {}
    with file.open("rb") as stream:
        debug = ELFFile(stream).get_dwarf_info(relocate_dwarf_sections=False, follow_links=False)
        ranges = debug.get_aranges()
        if not (ranges and ranges.entries):
            return {}
        for address in addresses:
            offset = ranges.cu_offset_at_addr(address)
            if offset is None:
                continue
            producer = debug.get_CU_at(offset).get_top_DIE().attributes.get("DW_AT_producer")
            units = _units(producer.value) if producer else []
            if units:
                found[address] = units[0]
    return found


def build_id(file: Path) -> str | None:
    """The build id of an executable or shared library; None for any other file."""
    with file.open("rb") as stream:
        try:
            for segment in ELFFile(stream).iter_segments("PT_NOTE"):
                for note in cast(NoteSegment, segment).iter_notes():
                    if note.n_type == "NT_GNU_BUILD_ID":
                        return str(note.n_desc)
        except ELFError:
            pass
    return None


def imports(file: Path) -> set[str]:
    """The symbols that an executable or shared library takes from other libraries."""
    listed = process.run(
        ["llvm-nm", "--dynamic", "--undefined-only", "--format=just-symbols", file]
    ).stdout
    return {symbol.partition("@")[0] for symbol in listed.split()}


def run_paths(file: Path) -> list[str]:
    """Where an executable or shared library looks for the libraries that it needs."""
    with file.open("rb") as stream:
        segments = ELFFile(stream).iter_segments("PT_DYNAMIC")
        tags = [tag for segment in segments for tag in cast(DynamicSegment, segment).iter_tags()]
        runpaths = [tag.runpath for tag in tags if hasattr(tag, "runpath")]
        rpaths = [tag.rpath for tag in tags if hasattr(tag, "rpath")]
    return runpaths + rpaths


def substitute(file: Path, replacement: Callable[[str], bytes | None]) -> bytes:
    """An object file or archive, with a replacement for each object that is exactly one unit.

    Members are matched by content, since an archive may hold several of one name. Its symbol table
    is left out, and must be made anew.
    """

    def exchange(data: bytes) -> bytes:
        units = _units(data)
        return (replacement(units[0]) if len(units) == 1 else None) or data

    data = file.read_bytes()
    if not data.startswith(_ARCHIVE):
        return exchange(data)
    parts = [_ARCHIVE]
    for header, body in _members(data):
        name = bytes(header).split()[0]
        if name not in _SYMBOL_TABLES:
            body = exchange(body)
            header[_MEMBER_SIZE] = b"%-10d" % len(body)
            parts += [bytes(header), body]
            if len(body) % 2:
                parts.append(b"\n")  # Members start at even offsets.
    return b"".join(parts)


def _units(data: bytes | mmap.mmap) -> list[str]:
    return list(dict.fromkeys(found.decode() for found in _MARK.findall(data)))


def _members(archive: bytes) -> Iterator[tuple[bytearray, bytes]]:
    position = len(_ARCHIVE)
    while position < len(archive):
        header = bytearray(archive[position : position + _MEMBER_HEADER])
        size = int(header[_MEMBER_SIZE])
        position += _MEMBER_HEADER
        yield header, archive[position : position + size]
        position += size + size % 2
