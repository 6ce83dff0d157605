"""A simulated card behind two plain files, as a UIO device and u-dma-buf would show it."""

import contextlib
import ctypes
import mmap
import threading
import time
from ctypes import CFUNCTYPE, c_bool, c_uint32, c_uint64, c_void_p

START, DONE = 1, 2
OFFSET, BUFFER_BYTES = 8192, 4096


class Simulator(ctypes.Structure):
    _fields_ = (
        ("memory", CFUNCTYPE(c_void_p, c_uint64)),
        ("address", c_uint64),
        ("get", CFUNCTYPE(c_uint32, c_uint32)),
        ("set", CFUNCTYPE(None, c_uint32, c_uint32)),
        ("run", CFUNCTYPE(c_bool, c_uint64)),
    )


class MappedCard:
    def __init__(self, simulator, folder):
        self.card = Simulator.in_dll(ctypes.CDLL(str(simulator)), "a3d_simulator")
        self.folder = folder
        self.words = memoryview(self._map("registers", OFFSET + 4096))[OFFSET:].cast("I")
        self.buffer = self._map("buffer", BUFFER_BYTES)
        (folder / "phys_addr").write_text(f"{self.card.address:#018x}\n")
        (folder / "size").write_text(f"{BUFFER_BYTES}\n")
        self.variables = {
            "A3D_REGISTERS": str(folder / "registers"),
            "A3D_REGISTERS_OFFSET": hex(OFFSET),
            "A3D_BUFFER": str(folder / "buffer"),
            "A3D_BUFFER_INFO": str(folder),
        }
        self._show_registers()

    @contextlib.contextmanager
    def answering(self):
        stop = threading.Event()

        def serve():
            while not stop.is_set():
                self._call() if self.words[0] & START else time.sleep(0.002)

        thread = threading.Thread(target=serve)
        thread.start()
        try:
            yield
        finally:
            stop.set()
            thread.join()

    def _map(self, name, size):
        with (self.folder / name).open("w+b") as file:
            file.truncate(size)
            return mmap.mmap(file.fileno(), size)

    def _call(self):
        memory = self.card.memory(BUFFER_BYTES)
        ctypes.memmove(memory, self.buffer[:], BUFFER_BYTES)
        for word in (*range(4, 12), 0):
            self.card.set(4 * word, self.words[word])
        while not (control := self.card.get(0)) & DONE:
            self.card.run(1000)
        self.buffer[:] = ctypes.string_at(memory, BUFFER_BYTES)
        self._show_registers(control)

    def _show_registers(self, control=None):
        for word in range(1, 18):
            self.words[word] = self.card.get(4 * word)
        self.words[0] = self.card.get(0) if control is None else control
