"""What XRT's no-op device needs: an xclbin of metadata alone, laid out as in xclbin.h, and a root folder."""

import configparser
import shutil
import struct
import xml.etree.ElementTree as xml
from pathlib import Path

import pytest

LIBRARIES = Path("/usr/lib/x86_64-linux-gnu")
COMPILER = shutil.which("/usr/bin/g++") or "g++"
"""The environment's own compilers do not see Debian's headers."""
_NEEDED = [Path("/usr/bin/g++"), LIBRARIES / "libxrt_noop.so", Path("/usr/include/boost/any.hpp")]
needs_xrt = pytest.mark.skipif(
    not all(map(Path.exists, _NEEDED)), reason="it needs Debian's g++, libxrt-dev and libboost-dev"
)
EMBEDDED_METADATA, MEM_TOPOLOGY, CONNECTIVITY, IP_LAYOUT = 2, 6, 7, 8
BASE = 0x1800000


def noop_device(folder):
    """The variables that choose it."""
    folder.mkdir()
    (folder / "lib").symlink_to(LIBRARIES)
    return {"XCL_EMULATION_MODE": "noop", "XILINX_XRT": str(folder)}


def link_options(project):
    options = configparser.ConfigParser(delimiters="=")
    options.optionxform = str
    options.read_string("[top]\n" + (project / "link.cfg").read_text())
    return options


def write_xclbin(project):
    """From the project's kernel.xml and link.cfg, to where its build.sh would put it."""
    name, _, unit = link_options(project)["connectivity"]["nk"].split(":")
    described = xml.parse(project / "kernel.xml").find("kernel")
    root = node = xml.Element("project")
    for tag in ("platform", "device", "core"):
        node = xml.SubElement(node, tag)
    kernel = xml.SubElement(node, "kernel", described.attrib)
    kernel.extend([*described.iter("port"), *described.iter("arg")])
    instance = xml.SubElement(kernel, "instance", name=unit)
    xml.SubElement(instance, "addrRemap", base=hex(BASE), port="s_axi_control")
    (pointer,) = (each for each in described.iter("arg") if each.get("addressQualifier") == "1")

    sections = {
        EMBEDDED_METADATA: xml.tostring(root),
        MEM_TOPOLOGY: struct.pack("<i4xBB6xQQ16s", 1, 1, 1, 1 << 24, 0, b"bank0"),
        CONNECTIVITY: struct.pack("<4i", 1, int(pointer.get("id")), 0, 0),
        IP_LAYOUT: struct.pack("<i4xIIQ64s", 1, 1, 1, BASE, f"{name}:{unit}".encode()),
    }
    table, body, start = b"", b"", 456 + 40 * len(sections)
    for kind, data in sections.items():
        table += struct.pack("<I16s4xQQ", kind, b"", start + len(body), len(data))
        body += data.ljust(-(-len(data) // 8) * 8, b"\0")
    magic = struct.pack("<8si292x", b"xclbin2", -1)
    header = struct.pack(
        "<Q16xHBB20x64s16s16xI4x", start + len(body), 0, 2, 1, b"noop", b"\1" * 16, len(sections)
    )
    (project / f"{name}.xclbin").write_bytes(magic + header + table + body)
