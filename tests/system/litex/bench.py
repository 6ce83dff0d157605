"""A package on a simulated ULX3S, reached through its serial port alone."""

import binascii
import contextlib
import re
import shutil
import struct
import subprocess
from pathlib import Path

from a3d.rtl import verilate
from a3d.system.litex.model import BAUD, SOC, Soc
from a3d.system.litex.soc import soc_folder
from a3d.technology.board import load_board

HERE = Path(__file__).parent
RAM_START = 0x4000_0000
LOAD, JUMP = 1, 2
SENT_BYTES = 600
"""This much of a program goes through the boot ROM. The rest is in the SDRAM from the start, to save time."""


class Terminal:
    def __init__(self, child):
        self.child = child

    def send(self, data):
        self.child.stdin.write(data)
        self.child.stdin.flush()

    def read_until(self, end):
        text = b""
        while not text.endswith(end):
            byte = self.child.stdout.read(1)
            assert byte, text
            text += byte
        return text

    def frame(self, command, address, data=b"", damage=0):
        """Send a frame as `litex_term` does, and return the reply."""
        body = struct.pack(">BI", command, address) + data
        self.send(struct.pack(">BH", len(body) - 1, binascii.crc_hqx(body, 0) ^ damage) + body)
        return self.child.stdout.read(1)


class SimulatedBoard:
    def __init__(self, package, mhz, folder):
        self.folder, self.mhz = folder, mhz
        self.program = (package / "firmware/firmware.bin").read_bytes()
        soc = soc_folder(load_board("ulx3s"), self.mhz)
        files = [soc / name for name in Soc.load(soc / SOC).sources]
        files += [*(package / "rtl").glob("*.v"), HERE / "board.v"]
        for file in [*files, *soc.glob("*.init")]:
            shutil.copy(file, folder)
        # LiteX calls the data pins inputs, and leaves their direction to the I/O cells.
        text = (folder / "soc.v").read_text()
        (folder / "soc.v").write_text(re.sub(r"input(?=.* sdram_dq,)", "inout", text))
        translated = verilate.translate(folder, "board", [file.name for file in files])
        assert not translated.status, translated.stderr
        verilate.link(folder, HERE / "terminal.cpp", folder / "terminal")

    @contextlib.contextmanager
    def booted(self, program, most_cycles):
        preloaded = b"\xff" * SENT_BYTES + program[SENT_BYTES:] + b"\0" * (len(program) % 2)
        words = (f"{word:04x}\n" for (word,) in struct.iter_unpack("<H", preloaded))
        (self.folder / "sdram.hex").write_text("".join(words))
        command = ["./terminal", str(self.mhz * 10**6 // BAUD), str(most_cycles)]
        pipe = subprocess.PIPE
        with subprocess.Popen(command, cwd=self.folder, stdin=pipe, stdout=pipe) as child:
            terminal = Terminal(child)
            terminal.read_until(b"sL5DdSMmkekro\n")
            terminal.send(b"z6IHG7cYDID6o\n")
            for start in range(0, SENT_BYTES, 60):
                assert terminal.frame(LOAD, RAM_START + start, program[start : start + 60]) == b"K"
            assert terminal.frame(LOAD, RAM_START, bytes(60), damage=1) == b"C"
            assert terminal.frame(JUMP, RAM_START) == b"K"
            yield terminal

    def run(self, line, most_cycles=60_000_000):
        """The lines that the application printed, and those of a3d."""
        with self.booted(self.program, most_cycles) as terminal:
            terminal.read_until(b"arguments? ")
            terminal.send(line.encode() + b"\n")
            terminal.read_until(b"\n")
            text = terminal.read_until(b"a3d: the program ended") + terminal.read_until(b"\n")
        lines = text.decode().splitlines()
        own = [line for line in lines if line.startswith("a3d: ")]
        return [line for line in lines if line not in own], own
