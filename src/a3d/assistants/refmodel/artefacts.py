"""The model and the testbench, each with the checks that need nothing of the other."""

import re
from collections.abc import Mapping, Sequence

from a3d.assistants.refmodel.harness import harness_files
from a3d.assistants.refmodel.interface import Pin, Pinout, Response, Row
from a3d.assistants.refmodel.script import Script, parse_script, require_thorough
from a3d.assistants.refmodel.stimuli import random_stimuli
from a3d.assistants.refmodel.waves import LEGEND, Waves
from a3d.assistants.refmodel.workshop import SharedSetup, Workshop
from a3d.support.errors import A3dError, CheckFailed

_TRIAL_CYCLES = 500
_TRIAL_SEED = 1 << 40


class Model(Workshop):
    """`model.h`, and a header for each of the plan's parts."""

    def __init__(
        self, site: SharedSetup, interface: Pinout, legacy: Mapping[str, str], parts: Sequence[str]
    ) -> None:
        super().__init__(
            site, "model", legacy, {"model_main.cpp": harness_files(interface)["model_main.cpp"]}
        )
        self.interface, self._parts = interface, parts

    def check_part(self, name: str) -> str:
        """Compile one part by itself."""
        self.workspace.text(f"/work/{name}.h")
        self.compile(self.workspace.work / f"{name}.h", "-xc++", "-fsyntax-only")
        return f"{name}.h compiles."

    def check(self) -> str:
        """Build it, and see that it lasts through some random cycles."""
        self.workspace.text("/work/model.h")
        included = {
            name
            for text in self.files().values()
            for name in re.findall(r'#\s*include\s*"(\w+)\.h"', text)
        }
        if unused := [f"{part}.h" for part in self._parts if part not in included]:
            raise CheckFailed(
                f"the model does not include these parts of the plan: {', '.join(unused)}"
            )
        waves = self.respond(random_stimuli(self.interface, _TRIAL_CYCLES, _TRIAL_SEED))
        report = f"The model compiles, and runs {_TRIAL_CYCLES} random cycles. Its outputs were compared with nothing."
        columns = zip(*waves.outputs[-_TRIAL_CYCLES:], strict=True)
        for port, values in zip(self.interface.outputs, columns, strict=True):
            if None in values:
                report += f"\n`{port.name}` was unspecified in {values.count(None)} of them."
        return report

    def simulate(self, cycles: list[dict[str, int]]) -> str:
        """Reset the model and run it. Each entry is a cycle, with the inputs that change in it; they start at 0."""
        rows, ports = self.interface.resetting(), self.interface.driven
        start = len(rows)
        values = dict(zip((port.name for port in ports), self.interface.resting(), strict=True))
        for changes in cycles or [{}]:
            values |= changes
            if len(values) > len(ports) or any(values[port.name] >> port.width for port in ports):
                raise A3dError(f"{changes} does not fit the inputs: {', '.join(map(str, ports))}")
            rows.append(tuple(values.values()))
        return f"{LEGEND}\n{self.respond(rows).read_trace(start, len(rows))}"

    def respond(self, stimuli: Sequence[Row]) -> Waves:
        """Run it. Whatever it prints, it must give all its outputs for all cycles."""
        self.workspace.text("/work/model.h")
        self.build("model_main.cpp")
        ports = self.interface.outputs
        given = "".join(" ".join(f"{value:x}" for value in row) + "\n" for row in stimuli)
        found, log = self.run(
            "the model", given, len(stimuli) * sum(port.width // 4 + 4 for port in ports)
        )
        try:
            rows = [_parse_response(line, ports) for line in found.splitlines()]
        except ValueError:
            raise CheckFailed(
                f"the model ended abruptly or wrote to the harness's file\n{log}".rstrip()
            ) from None
        if len(rows) != len(stimuli):
            raise CheckFailed(
                f"the model ended the simulation after {len(rows)} of {len(stimuli)} cycles\n{log}".rstrip()
            )
        return Waves(self.interface, stimuli, rows)


def _parse_response(line: str, ports: Sequence[Pin]) -> Response:
    """One line of the harness's file. Raises `ValueError` unless it fits the ports."""
    values = tuple(None if word == "x" else int(word, 16) for word in line.split())
    for value, port in zip(values, ports, strict=True):
        if value is not None and value >> port.width:
            raise ValueError
    return values


class Testbench(Workshop):
    """`testbench.cpp`."""

    def __init__(
        self,
        site: SharedSetup,
        interface: Pinout,
        legacy: Mapping[str, str],
        scenarios: Sequence[str],
    ) -> None:
        harness = {
            name: text
            for name, text in harness_files(interface).items()
            if name != "model_main.cpp"
        }
        super().__init__(site, "testbench", legacy, harness)
        self.interface, self._scenarios = interface, scenarios
        self._last: tuple[dict[str, str], Script] | None = None

    def script(self) -> Script:
        """What it asks for, if that is enough to mean something.

        It is run once for each state of its files.
        """
        if not self._last or self._last[0] != self.files():
            self.workspace.text("/work/testbench.cpp")
            self.build("testbench_main.cpp")
            script = parse_script(self.run("the testbench")[0], self.interface)
            require_thorough(script, self.interface, self._scenarios)
            self._last = self.files(), script
        return self._last[1]

    def check(self) -> str:
        """Build it and run it alone."""
        script = self.script()
        counts = f"{len(script.expectations)} expectations in {len(script.stimuli)} cycles"
        return f"The testbench compiles, and has {counts}. They were compared with nothing."
