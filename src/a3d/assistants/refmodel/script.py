"""What a testbench asks for: inputs and expected outputs, cycle by cycle.

A testbench runs alone and only writes this down. It never sees the model's outputs and has no say
in the verdict.
"""

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass, field

from a3d.assistants.refmodel.interface import Pin, Pinout, Response, Row
from a3d.support.errors import CheckFailed

MAX_CYCLES = 100_000


@dataclass(frozen=True)
class Expectation:
    """The value that an output should have in a cycle. `line` is in the testbench's source."""

    scenario: str
    start: int
    """The scenario's first cycle."""
    cycle: int
    output: int
    value: int
    line: int
    why: str


@dataclass
class Script:
    """A whole run of a testbench."""

    stimuli: list[Row] = field(default_factory=list)
    expectations: list[Expectation] = field(default_factory=list)

    @property
    def scenarios(self) -> set[str]:
        """Those that check something."""
        return {each.scenario for each in self.expectations}

    def unmet(self, outputs: Sequence[Response]) -> list[Expectation]:
        """The expectations that some outputs do not meet. An unspecified output meets none."""
        return [
            each for each in self.expectations if outputs[each.cycle][each.output] != each.value
        ]


def parse_script(text: str, interface: Pinout) -> Script:
    """Read `a3d::Bench`'s lines, each a verb, a source line, a name, a number and a remark."""
    lines = text.rstrip("\n").split("\n")
    if not lines[-1].startswith("end\t"):
        raise CheckFailed("the testbench ended before `test` returned")
    script, inputs, scenario, start = Script(), list(interface.resting()), "", 0
    for text_line in lines:
        try:
            verb, place, name, digits, why = text_line.split("\t")
            line, value = int(place), int(digits, 16)
        except ValueError:
            raise CheckFailed(
                f"the testbench gave a malformed name or number: {text_line[:200]}"
            ) from None
        if verb in ("scenario", "end"):
            if script.expectations and script.expectations[-1].cycle == len(script.stimuli):
                script.stimuli.append(tuple(inputs))
            if verb == "scenario":
                script.stimuli += interface.resetting()
            inputs, scenario, start = list(interface.resting()), name, len(script.stimuli)
        elif not scenario:
            raise CheckFailed(f"line {line}: `{verb}` comes before any named `scenario`")
        elif verb == "set":
            inputs[_position(interface.driven, "set", name, value, line)] = value
        elif verb == "expect":
            output = _position(interface.outputs, "expect", name, value, line)
            script.expectations.append(
                Expectation(scenario, start, len(script.stimuli), output, value, line, why)
            )
        else:
            script.stimuli += [tuple(inputs)] * min(value, MAX_CYCLES + 1)
        if len(script.stimuli) > MAX_CYCLES:
            raise CheckFailed(
                f"line {line}: the testbench runs for more than {MAX_CYCLES:,} cycles"
            )
    return script


def _position(ports: Sequence[Pin], verb: str, name: str, value: int, line: int) -> int:
    for position, port in enumerate(ports):
        if port.name == name:
            if value >> port.width:
                raise CheckFailed(f"line {line}: {value:#x} does not fit in the {port}")
            return position
    raise CheckFailed(
        f"line {line}: cannot {verb} `{name}`, only {', '.join(port.name for port in ports)}"
    )


def require_thorough(script: Script, interface: Pinout, scenarios: Sequence[str]) -> None:
    """Refuse a testbench that a stuck output would pass, or that skips an input or a scenario."""
    if not script.expectations:
        raise CheckFailed("the testbench checks nothing")
    expected = defaultdict(set)
    for each in script.expectations:
        expected[each.output].add(each.value)
    last = script.expectations[-1].cycle
    gaps = {
        "outputs that are not expected at two different values": [
            port.name
            for at, port in enumerate(interface.outputs)
            if len(expected[at]) < (1 if port.constant else 2)
        ],
        "inputs that never change": [
            port.name
            for at, port in enumerate(interface.driven)
            if len({row[at] for row in script.stimuli[: last + 1]}) < 2
        ],
        "planned scenarios that are missing or check nothing": sorted(
            set(scenarios) - script.scenarios
        ),
    }
    if found := [f"{kind}: {', '.join(names)}" for kind, names in gaps.items() if names]:
        raise CheckFailed(f"the testbench checks too little. It has {'; '.join(found)}")
