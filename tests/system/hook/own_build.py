"""A package's hook in a build by the machine's own compiler, with the simulated card behind it."""

import functools
import shutil

from a3d.application.system import compiler_libraries
from a3d.support import process

run = functools.partial(process.run, env={"PATH": "/usr/bin:/bin"})
COMPILER = ["gcc", "-O2", "-Wall", "-Wextra", "-Werror", "main.c"]


class OwnBuild:
    def __init__(self, flow, package, folder):
        self.folder = shutil.copytree(flow.workload, folder)
        self.simulator = flow.folder / "system/simulator.so"
        driver = package / "driver"
        run(["make", "CXX=g++", "TRANSPORT=simulator", "liba3d_hook.so"], cwd=driver)
        run([*COMPILER, "-o", "original"], cwd=folder)
        run(["patch", "-p1", "--input", package / "hook.patch"], cwd=folder)
        self.library = driver / "liba3d_hook.so"
        self.compile()
        # The simulator needs a newer C++ library than the machine's.
        libraries = f"{driver}:{compiler_libraries()}"
        self.environment = {"LD_LIBRARY_PATH": libraries, "A3D_COUNTS": "1"}

    def compile(self):
        run([*COMPILER, self.library, "-o", "hooked"], cwd=self.folder)

    def run(self, *arguments):
        """What the driver said, once it is checked that the output is the original's."""
        environment = self.environment | {"A3D_SIMULATOR": str(self.simulator)}
        hooked = process.run(["./hooked", *arguments], cwd=self.folder, env=environment)
        assert hooked.stdout == process.run(["./original", *arguments], cwd=self.folder).stdout
        return hooked.stderr
