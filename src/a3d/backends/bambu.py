"""PandA Bambu: options on its command line, and pragmas in the kernel."""

from functools import partial
from pathlib import Path

from a3d.backends.external.adapter import Adapter, Report, Subject, ToolInvocation, text_of
from a3d.backends.external.backend import ExternalBackend
from a3d.backends.external.reports import bambu as reports
from a3d.hls.directives import Directives

_SETUPS = {"area": "BAMBU-AREA-MP", "latency": "BAMBU-PERFORMANCE-MP"}
_SIMULATION = (
    *("--generate-tb=testbench.cpp", "--simulator=VERILATOR", "--simulate"),
    # This leaves the comparison to our test bench, which is exact. Bambu's own takes any port whose
    # type's name holds `double` or `float` for such a number, and does not compile for a3d::Ieee.
    "-DCUSTOM_VERIFICATION",
)


class Bambu(Adapter):
    """The open one. Version 2024.10 has no directive that pipelines a loop or banks an array, and states no latency."""

    needs_licence = False
    title = "Bambu"
    default_program = "bambu"
    types = "ap_types"
    pipelines = False
    predicts_cycles = False
    helpers = ("verilator",)

    @property
    def target(self) -> tuple[str, str]:
        return self.settings.bambu_device, "Bambu units"

    def probe(self) -> ToolInvocation:
        return ToolInvocation(["--version"])

    def applied(self, subject: Subject, directives: Directives) -> Directives:
        return Directives(
            goal=directives.goal, clock_ns=directives.clock_ns, unroll=directives.unroll
        )

    def plan(self, subject: Subject, directives: Directives, calls: list[str]) -> ToolInvocation:
        arguments = [
            *("kernel.cpp", f"--top-fname={subject.interface.top}", "--generate-interface=INFER"),
            *(
                f"--compiler={self.settings.bambu_compiler}",
                "--std=gnu++17",
                "-m64",
                "-lm",
                "--fp-subnormal",
            ),
            *("-fwrapv", "-ffp-contract=off", f"--device-name={self.settings.bambu_device}"),
            *(
                f"--clock-period={directives.clock_ns:g}",
                f"--experimental-setup={_SETUPS[directives.goal]}",
                "-v2",
            ),
            *(_SIMULATION if calls else ()),
        ]
        pragmas = {
            label: f"#pragma HLS unroll factor={factor}"
            for label, factor in directives.unroll.items()
        }
        return ToolInvocation(arguments, pragmas=pragmas)

    def read(
        self, subject: Subject, directives: Directives, calls: list[str], project: Path, log: str
    ) -> Report:
        top, failure, results = subject.interface.top, reports.failure(log), project / "results.txt"
        if not (project / f"{top}.v").exists() or (failure and not calls):
            return Report(failure=failure)
        found = reports.estimates(log, top)
        report = Report(
            clock_ns=found.clock_ns,
            area=found.area,
            resources={"DSP": found.dsps},
            verilog=[f"{top}.v", *sorted(file.name for file in project.glob("*.mem"))],
        )
        cycles = reports.simulated_cycles(text_of(results)) if calls and results.exists() else None
        if failure:
            report.cosim, report.failure = "failed", failure
        elif cycles and len(cycles) == len(calls):
            report.cosim, report.cycles = (
                "passed",
                cycles[calls.index(subject.analysis.largest_call)],
            )
        return report


BACKEND = partial(ExternalBackend, adapter_type=Bambu)
