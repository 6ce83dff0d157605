"""The numerics stage: from a prepared kernel to one whose formats are chosen and checked."""

import codecs
import dataclasses
import functools
import shutil
import tempfile
from collections.abc import Callable, Iterator
from pathlib import Path

from a3d.abi.image import Image
from a3d.abi.tolerance import Tolerance
from a3d.arithmetic.headers import copy_headers
from a3d.extraction.prepare.kernel import SOURCE, PreparedKernel, Sample, elementary_calls
from a3d.numerics import trials, verify
from a3d.numerics.c_library import matching_functions
from a3d.numerics.candidates import candidates, may_lose_to_ieee, rounding_groups
from a3d.numerics.error_arrays import with_error_arrays
from a3d.numerics.flow import DataFlowGraph
from a3d.numerics.formats import HEADER, RECORD, Format, Formats, Price
from a3d.numerics.goal import AccuracyGoal
from a3d.numerics.probe import Observation, Probe
from a3d.numerics.running_error import approximate_groups, with_running_errors
from a3d.numerics.settings import NumericsSettings
from a3d.numerics.sums import drift
from a3d.numerics.sums.extremes import extreme_variables, with_extremes
from a3d.numerics.sums.long_sums import long_scatters, long_sums, side_sums
from a3d.numerics.sums.loops import SumLoop, element_sum_loops, sum_loops, with_accumulators
from a3d.numerics.sums.plan import SumPlanner
from a3d.numerics.sums.scalars import is_plain
from a3d.numerics.sums.scatters import ScatterLoop, ScatterTypes, scatter_loops, with_ledgers
from a3d.numerics.sums.spelling import with_compound_assignments
from a3d.numerics.trip_counter import with_trip_counter
from a3d.support.activity import announce
from a3d.support.errors import A3dError, CheckFailed

Pricer = Callable[[Path], Price]
"""Estimates the hardware for a finished `numerics` folder."""

_FINEST = 2.0**-53


def run(
    prepared: Path,
    tolerance: Tolerance,
    settings: NumericsSettings,
    out: Path,
    price: Pricer | None = None,
    has_target: bool = False,
    same_library: bool = True,
) -> Formats:
    """Fill `out` with the kernel, its formats, its hardware ports and the recorded calls on those.

    With `price`, the choices that pass are compared by their hardware. Without it, the likeliest
    is taken. For a target, whose cores may share a loop, long sums become order-free. `same_library`
    says that the application will run with this machine's C library, whose bits may then be followed.
    """
    kernel = PreparedKernel.load(prepared)
    if 0 < tolerance.relative < _FINEST and not tolerance.absolute and kernel.groups:
        raise A3dError(
            f"a tolerance of {tolerance} is impossible: "
            f"a double's own rounding error is up to {_FINEST:.2g}\n"
            "  Raise `tolerance`, or remove it to keep the application's arithmetic bit for bit."
        )
    with tempfile.TemporaryDirectory() as name:
        scratch = Path(name)
        verify.replay(kernel, scratch)
        is_exact = tolerance.exact or settings.mode == "exact"
        reorders = has_target and settings.long_sum > 0 and not is_exact and is_plain(kernel)
        maker = _FolderMaker(kernel, tolerance, settings, scratch, reorders, same_library)
        if tolerance.exact or not kernel.groups:
            folders = maker.all_ieee("arithmetic is exact")
        elif settings.mode == "exact":
            folders = maker.all_ieee("exact arithmetic was asked for")
        elif kernel.uses_bits:
            folders = maker.all_ieee("the kernel uses the bits of a real number")
        else:
            folders = maker.narrow(priced=price is not None)
        prices = _prices(folders, price) if price and len(folders) > 1 else {}
        best = next(iter(prices or folders))  # Both have their best choice first.
        shutil.rmtree(out / "calls", ignore_errors=True)
        shutil.copytree(folders[best], out, dirs_exist_ok=True, copy_function=shutil.copyfile)
    formats = Formats.load(out / RECORD).model_copy(update={"prices": prices})
    formats.save(out / RECORD)
    print(_report(formats, len(kernel.calls)))
    return formats


class _FolderMaker:
    """Makes a complete and checked `numerics` folder for each choice of formats."""

    def __init__(
        self,
        kernel: PreparedKernel,
        tolerance: Tolerance,
        settings: NumericsSettings,
        scratch: Path,
        reorders: bool,
        same_library: bool,
    ) -> None:
        self.kernel, self.tolerance, self.scratch = kernel, tolerance, scratch
        self.settings, self.same_library = settings, same_library
        self.source = (kernel.folder / SOURCE).read_bytes().removeprefix(codecs.BOM_UTF8)
        self.sums: list[SumLoop] = []
        self.scatters: list[ScatterLoop] = []
        self.extremes: dict[str, str] = {}
        if reorders:
            top, groups = kernel.interface.top, kernel.groups
            self.source = with_compound_assignments(self.source, top, groups)
            text = with_compound_assignments(kernel.text.encode(), top, groups)
            self.kernel = dataclasses.replace(kernel, text=text.decode())
            self.sums = sum_loops(self.kernel)
            self.scatters = scatter_loops(self.kernel)
            if self.scatters:
                self.sums += element_sum_loops(self.kernel)
            self.extremes = extreme_variables(self.source, top, groups)

    @functools.cached_property
    def _probe(self) -> Probe:
        source = _source_folder(self.kernel.folder, self.scratch / "source", self.source)
        return Probe(self.kernel, source, self.scratch, self.sums, self.scatters)

    @functools.cached_property
    def _recorded(self) -> list[Observation]:
        """The calls that the probe could run to their end."""
        observed: list[Observation] = []
        left = int(self.settings.most_statements)
        for call in self.kernel.calls:
            announce(f"measuring call {call.name}")
            if seen := self._probe.observe(call.name, call.before, left):
                observed.append(seen)
                left -= seen.work
            elif self._probe.ran_out:
                break
        return observed

    def all_ieee(self, reason: str, plan: SumPlanner | None = None) -> dict[str, Path]:
        """The choice that keeps the application's types, all for one reason.

        Without a `plan`, it keeps the order of its sums too.
        """
        return self._ieee(Formats.ieee(self.kernel.groups, reason), plan)

    def _ieee(self, formats: Formats, plan: SumPlanner | None) -> dict[str, Path]:
        if self.tolerance.exact:
            folder = self._as_library(formats, plan)
            # The other functions cover larger angles.
            if not folder or len(_fallbacks(folder)) == len(self.kernel.calls):
                folder = self._in_ieee(formats, plan)
        else:
            # The C library's bits take more hardware, so a tolerance only gets them to save fallbacks.
            folder = self._in_ieee(formats, plan)
            other = self._as_library(formats, plan) if _fallbacks(folder) else None
            if other and len(_fallbacks(other)) < len(_fallbacks(folder)):
                folder = other
        fallbacks = _fallbacks(folder)
        if len(fallbacks) == len(self.kernel.calls):
            statuses = " or ".join(sorted(set(fallbacks.values())))
            raise CheckFailed(
                f"every recorded call of {self.kernel.interface.top} raises {statuses}"
                " in IEEE arithmetic: a decision or a result turns on the last bit of an elementary"
                " function, or such a function or a conversion to an integer gets a value that it"
                " does not cover"
            )
        return {"IEEE": folder}

    def _as_library(self, formats: Formats, plan: SumPlanner | None) -> Path | None:
        """IEEE formats with the C library's bits in those elementary functions that can have them."""
        called = elementary_calls(self.kernel.text) if self.same_library else frozenset()
        functions = matching_functions(called, self.kernel.groups.values())
        if not functions:
            return None
        try:
            return self._in_ieee(formats.model_copy(update={"library_functions": functions}), plan)
        except CheckFailed as failure:
            # The application's compiler may have evaluated or rewritten a call.
            print(f"the C library's bits are rejected: {failure}")
            return None

    def _in_ieee(self, formats: Formats, plan: SumPlanner | None) -> Path:
        evidence = verify.Evidence(self.kernel.calls)
        if elementary_calls(self.kernel.text) & formats.inexact_functions:
            flow = DataFlowGraph(self._probe.sites)
            formats = with_running_errors(
                formats, self.kernel, flow, self._recorded, self.tolerance
            )
            evidence = self._evidence(formats, with_unseen=False)
        if plan and (reordered := self._order_free("IEEE", formats, plan)):
            return reordered
        announce("trying IEEE")
        return self._build(formats, evidence)

    def narrow(self, priced: bool) -> dict[str, Path]:
        """The choices that pass, the likeliest first. Unless they are `priced`, that one alone."""
        settings = self.settings
        is_measured = len(self._recorded) == len(self.kernel.calls)
        if not is_measured and self._probe.ran_out:
            return self.all_ieee("the recorded calls are longer than numerics.most_statements")
        if not is_measured:
            return self.all_ieee("a recorded call converts a value that no integer holds")
        if settings.non_finite == "stop":
            verify.require_finite(self.kernel, self._recorded)
        work = max(call.work for call in self._recorded)
        goal = AccuracyGoal.of(self.kernel, self.tolerance, settings, work)
        announce("searching for formats")
        choices = candidates(self.kernel, self._recorded, goal, settings)
        narrow = {name: formats for name, formats in choices.items() if rounding_groups(formats)}
        plan = SumPlanner(
            self.kernel,
            DataFlowGraph(self._probe.sites),
            long_sums(self._recorded, settings, self.kernel.growth),
            long_scatters(self._recorded, settings, self.kernel.growth),
            side_sums(self._recorded, settings, self.kernel.growth),
            self.extremes,
            goal.tolerance,
            settings,
        )
        if not narrow:
            likeliest = next(iter(choices.values()))
            return self._ieee(_without_exact_groups(likeliest), plan)

        passed = {}
        for name, formats in narrow.items():
            if folder := self._order_free(name, formats, plan) or self._tried(name, formats):
                passed[name] = folder
            if passed and not priced:
                return passed
        if not passed:
            return self.all_ieee("no narrower choice passed the checks", plan)
        # The price is that of one core, so it does not show what sharing a scatter's loop gains.
        if shared := {
            name: folder
            for name, folder in passed.items()
            if Formats.load(folder / RECORD).scatters
        }:
            return shared
        if all(may_lose_to_ieee(narrow[name]) for name in passed):
            # The running error bound may stop every call where narrow formats, with their
            # measured ranges, do not.
            try:
                passed |= self.all_ieee("IEEE arithmetic is cheaper", plan)
            except CheckFailed as failure:
                print(f"IEEE is rejected: {failure}")
        return passed

    def _order_free(self, name: str, formats: Formats, plan: SumPlanner) -> Path | None:
        for choice in plan.choices(formats):
            names = [each.array for each in choice.scatters]
            names += [each.variable for each in choice.sums]
            variables = ", ".join([*names, *choice.extremes])
            if folder := self._tried(f"{name} with order-free {variables}", choice):
                return folder
        return None

    def _tried(self, name: str, formats: Formats) -> Path | None:
        announce(f"trying {name}")
        try:
            folder = self._build(formats, self._evidence(formats, with_unseen=True))
        except CheckFailed as failure:
            print(f"{name} is rejected: {failure}")
            return None
        fallbacks = _fallbacks(folder)
        if fallbacks.keys() - set(formats.held_out):
            print(f"{name} is rejected: recorded calls would fall back: {fallbacks}")
            return None
        return folder

    def _evidence(self, formats: Formats, with_unseen: bool) -> verify.Evidence:
        flow = DataFlowGraph(self._probe.sites)
        drifting = flow.downstream(formats.reordered)

        def terms_of(call: Observation) -> Image:
            return call.sample.terms | drift.magnitudes(self.kernel, call, drifting)

        # The outputs are the recorded ones. The probe only adds their terms, and has none for a
        # call that it stopped.
        terms = {call.sample.name: terms_of(call) for call in self._recorded}
        recorded = [
            dataclasses.replace(call, terms=terms.get(call.name, {})) for call in self.kernel.calls
        ]

        def unseen() -> Iterator[Sample]:
            altered = trials.unseen(self._probe, self._recorded) if with_unseen else ()
            return (dataclasses.replace(call.sample, terms=terms_of(call)) for call in altered)

        return verify.Evidence(recorded, unseen, approximate_groups(flow, formats), drifting)

    def _build(self, formats: Formats, evidence: verify.Evidence) -> Path:
        work = Path(tempfile.mkdtemp(dir=self.scratch))
        interface = self.kernel.interface
        source = f'#define A3D_FORMATS "{HEADER}"\n'.encode() + self.source
        source = with_extremes(source, interface.top, self.kernel.groups, formats.extremes)
        sums = {SumLoop(each.variable, each.group, each.loop): each for each in formats.sums}
        accumulators = {loop: each.cpp for loop, each in sums.items()}
        guards = {loop: each.convergence.cpp for loop, each in sums.items() if each.convergence}
        source = with_accumulators(source, interface.top, accumulators, guards)
        source = with_error_arrays(source, interface, formats)
        if formats.most_trips:
            source = with_trip_counter(source, interface.top, formats.most_trips)
        # The trip counter looks for the `+=` that this replaces.
        source = with_ledgers(source, interface.top, self._scatter_types(formats))
        folder = _source_folder(self.kernel.folder, work / "numerics", source)
        formats = verify.install(self.kernel, formats, evidence, self.tolerance, folder, work)
        verify.write_calls(self.kernel, formats, folder, work)
        formats.save(folder / RECORD)
        return folder

    def _scatter_types(self, formats: Formats) -> dict[ScatterLoop, ScatterTypes]:
        loops = {(each.array, each.loop): each for each in self.scatters}
        return {
            loops[each.array, each.loop]: ScatterTypes(each.cpp, each.entry)
            for each in formats.scatters
        }


def _fallbacks(folder: Path) -> dict[str, str]:
    return Formats.load(folder / RECORD).fallbacks


def _without_exact_groups(formats: Formats) -> Formats:
    """IEEE throughout. Where nothing rounds, the few exact groups would only add guards."""
    groups = {
        name: group
        if group.kind == "ieee"
        else Format.ieee(group.native, "no other group is narrow")
        for name, group in formats.groups.items()
    }
    return Formats(groups=groups)


def _source_folder(prepared: Path, folder: Path, source: bytes) -> Path:
    folder.mkdir()
    for header in prepared.glob("*.h"):
        shutil.copyfile(header, folder / header.name)
    copy_headers(folder)
    (folder / SOURCE).write_bytes(source)
    return folder


def _prices(folders: dict[str, Path], price: Pricer) -> dict[str, Price]:
    """By rising product of area and cycles. A refusal is for the next stage to report."""
    prices = {}
    for name, folder in folders.items():
        announce(f"pricing {name}")
        try:
            prices[name] = price(folder)
        except A3dError as failure:
            print(f"{name} has no price: {failure}")
    return dict(sorted(prices.items(), key=lambda item: item[1].area * item[1].cycles))


def _report(formats: Formats, calls: int) -> str:
    lines = [
        f"{name}: estimated area {p.area:,.0f}, {p.cycles:,} cycles"
        for name, p in formats.prices.items()
    ]
    lines += [f"{name}: {group.cpp}: {group.reason}" for name, group in formats.groups.items()]
    lines += [f"{each.variable} is added in any order: {each.cpp}" for each in formats.sums]
    lines += [f"{each.array} is added to in any order: {each.cpp}" for each in formats.scatters]
    lines += [f"{variable} is compared as an integer" for variable in formats.extremes]
    lines += [f"{each.symbol} has the C library's bits" for each in formats.library_functions]
    lines += [
        f"coupled through {each.through}: {', '.join(each.groups)}" for each in formats.coupled
    ]
    lines += [
        f"call {name} falls back with status {status}" for name, status in formats.fallbacks.items()
    ]
    if formats.most_calls:
        lines.append(f"the formats are for runs of up to {formats.most_calls:,} calls")
    if formats.most_trips:
        lines.append(f"a call's sums may have up to {formats.most_trips:,} terms")
    lines.append(f"largest error {formats.error:.3g} on {calls} recorded calls")
    lines.append(
        f"of the altered calls {formats.unseen_run} are within tolerance "
        f"and {formats.unseen_fallbacks} fall back"
    )
    return "\n".join(lines)
