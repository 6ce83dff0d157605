"""What the run that an accelerator is for asks of each kernel: `production`, or else `run`."""

from a3d.abi.image import list_calls, read_image
from a3d.abi.interface import Interface
from a3d.extraction.harness import model as harness
from a3d.flow.results import Results
from a3d.snapshot import model as snapshot
from a3d.system.timing import Demand
from a3d.verification.offload.dry_run import DRY_RUN, DryRun
from a3d.verification.offload.rehearsal import REHEARSAL, Rehearsal


def recorded_elements(results: Results, slug: str) -> dict[str, float]:
    """By port, the elements in use, as the mean of the recorded calls."""
    numerics = results.job("numerics", slug).folder
    interface, calls = Interface.load(numerics / "interface.json"), list_calls(numerics / "calls")
    totals = dict.fromkeys((port.name for port in interface.ports), 0)
    for call in calls:
        for name, values in read_image(call.before, interface).items():
            totals[name] += values.size
    return {name: total / len(calls) for name, total in totals.items()}


def rehearsal_of(results: Results, slug: str) -> Rehearsal | None:
    """How the `production` run went with the prepared kernel, if there is one."""
    file = results.job("numerics", slug).folder / REHEARSAL
    return Rehearsal.load(file) if file.exists() else None


def dry_run_of(results: Results) -> DryRun | None:
    """What the host and the link do in the accelerator's run, if that has been measured."""
    file = results.job("system").folder / DRY_RUN
    return DryRun.load(file) if file.exists() else None


def demand_of(results: Results, slug: str) -> Demand:
    """A kernel that does no counted arithmetic is taken to do the same in every call."""
    recorded = snapshot.Snapshots.load(results.job("snapshot", slug).folder / snapshot.FILE)
    unit = recorded.busiest_operations
    production = harness.Replays.load(results.job("harness", slug).folder / harness.FILE).production
    rehearsal = rehearsal_of(results, slug)
    if production and rehearsal:
        return Demand(
            calls=production.calls,
            mean_work=production.operations / unit if unit else 1,
            most_work=production.busiest_operations / unit if unit else 1,
            elements=rehearsal.elements,
        )
    return Demand(
        calls=recorded.total_calls,
        mean_work=min(1, recorded.operations / unit) if unit else 1,
        most_work=1,
        elements=recorded_elements(results, slug),
    )
