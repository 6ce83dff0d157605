"""`result.json`: what a run made, and the evidence for it."""

from typing import Literal

from a3d.agents.spending import Spending
from a3d.assistants.refmodel.interface import Pinout
from a3d.assistants.refmodel.plan import Author, ModellingPlan
from a3d.support.records import Record, Stored

Mode = Literal["naive", "flow-only", "fixed-testbench", "full"]
Verdict = Literal["verified", "consistent", "refuted", "failed"]


class Route(Record):
    """A failure, and where it was sent."""

    repair: Literal["syntax", "model", "testbench"]
    to: Author
    by: Literal["tools", "arbiter", "mode"]
    """Tools route what only one side can have caused. With a fixed testbench, the mode routes the
    rest.
    """
    failure: str
    reasons: str = ""


class Tested(Record):
    """The last run of the testbench on the model."""

    scenarios: int
    cycles: int
    expectations: int
    unmet: int


class Difference(Record):
    """An output on which the model and the RTL differ. Values are hexadecimal."""

    cycle: int
    port: str
    model: str
    rtl: str


class OutputCount(Record):
    """How much of one output a comparison checked."""

    compared: int
    skipped: int
    """The cycles in which the model declared it unspecified."""
    toggled_bits: int
    """How many of its bits in the RTL were both high and low in the compared cycles."""


class GoldenComparison(Record):
    """One run of the model against the golden RTL."""

    stimuli: Literal["testbench", "random"]
    cycles: int
    """Every output that the model specified was compared in each of them."""
    output_bits: int
    toggled_bits: int
    """How many of the RTL's output bits were compared both high and low."""
    outputs: dict[str, OutputCount] = {}
    differing_cycles: int
    differing_cycles_by_output: dict[str, int] = {}
    """Outputs that never differ are left out."""
    first: Difference | None = None
    expectations: int = 0
    """How many values the testbench expects. Random stimuli come with none."""
    unmet_by_rtl: dict[str, int] = {}
    """How often the RTL fails each rule, named by its line in the testbench and its remark."""

    def describe_counts(self) -> str:
        """How often each output was compared."""
        counts = (
            f"`{name}` {each.compared:,} ({each.skipped:,})" for name, each in self.outputs.items()
        )
        return f"Cycles compared (and skipped as unspecified) on {self.stimuli} stimuli: {', '.join(counts)}."

    def describe_differences(self) -> str:
        """Where the model and the RTL part."""
        first = self.first
        assert first
        counts = (f"`{name}` {count:,}" for name, count in self.differing_cycles_by_output.items())
        return (
            f"The model differs from the golden RTL in {self.differing_cycles:,} of {self.cycles:,} cycles of "
            f"{self.stimuli} stimuli. In cycle {first.cycle}, `{first.port}` is {first.model} in the model and "
            f"{first.rtl} in the RTL.\nCycles that differ, by output: {', '.join(counts)}."
        )

    def describe_expectations(self) -> str:
        """Whether the RTL breaks a rule that the testbench took from the specification."""
        if not self.unmet_by_rtl:
            return (
                f"The RTL meets all {self.expectations:,} of the testbench's expectations, "
                "so the specification may leave these differences open."
            )
        unmet = sum(self.unmet_by_rtl.values())
        return (
            f"The RTL fails {unmet:,} of the testbench's {self.expectations:,} expectations, "
            f"first at {next(iter(self.unmet_by_rtl))}"
        )


class ModelResult(Stored):
    """The outcome of `a3d refmodel`."""

    mode: Mode
    verdict: Verdict = "failed"
    summary: str = ""
    independent_check: bool = False
    """Whether the model was compared with golden RTL."""
    sandboxed: bool
    seed: int
    interface: Pinout | None = None
    plan: ModellingPlan | None = None
    routes: list[Route] = []
    testbench: Tested | None = None
    comparisons: list[GoldenComparison] = []
    withheld: list[str] = []
    """Legacy files that no agent saw, because they could give the golden RTL away."""
    llm: Spending = Spending()

    @property
    def succeeded(self) -> bool:
        """Whether every check that could be made has passed."""
        return self.verdict in ("verified", "consistent")

    def conclude(self, problem: str) -> None:
        """Give the verdict. `problem` is why the agents' work did not pass, if it did not."""
        self.independent_check = bool(self.comparisons)
        cycles = " and ".join(
            f"{each.cycles:,} cycles of {each.stimuli} stimuli" for each in self.comparisons
        )
        if wrong := next((each for each in self.comparisons if each.first), None):
            self.verdict = "refuted"
            lines = [wrong.describe_differences()]
            lines += [
                each.describe_expectations() for each in self.comparisons if each.expectations
            ]
            evidence = "\n".join(lines)
        elif self.comparisons:
            unchecked = self._unchecked_outputs()
            self.verdict = "failed" if problem or unchecked else "verified"
            evidence = f"The model's specified outputs equal the golden RTL's in {cycles}."
            if unchecked:
                names = ", ".join(f"`{name}`" for name in unchecked)
                evidence += (
                    f"\nThat is too little, since these were never compared at two values: {names}."
                )
        elif problem:
            self.verdict, evidence = "failed", "No independent check was made."
        else:
            self.verdict = "consistent"
            evidence = "No independent check was made: without --rtl, a mistake that both share goes unseen."
        counts = [each.describe_counts() for each in self.comparisons]
        self.summary = "\n".join([problem or "The model passes its testbench.", evidence, *counts])

    def _unchecked_outputs(self) -> list[str]:
        """Those that were never compared at two values.

        A constant has only one, so it is excused, but only if it was compared in every cycle.
        Otherwise a plan that calls an output constant would let a model skip its other values.
        """
        assert self.interface
        unchecked = []
        for port in self.interface.outputs:
            counts = [each.outputs[port.name] for each in self.comparisons]
            varied = any(each.toggled_bits for each in counts)
            excused = port.constant and not any(each.skipped for each in counts)
            if not varied and not excused:
                unchecked.append(port.name)
        return unchecked
