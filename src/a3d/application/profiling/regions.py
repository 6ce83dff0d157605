"""The choice for a target: the candidates that give the application the least estimated time.

The candidates form a tree, in which each holds those that run within it. From the inside out, one
takes the place of all that have been chosen within it if it gains more than they do together:

    main                  never: it is entered once, and never hooked
      for (t ...)         no: it would drag `read_input` along, which is slow on a card
        read_input        no: it loses time
        step              yes: one launch in place of two, and the data crosses the link once
          flux, update    chosen first, and again if `step` is refused

A call's bytes are known only once its candidate has been tried. The workflow tries what is chosen
and asks again, until nothing changes.
"""

from collections.abc import Callable

from a3d.application.profiling.findings import LONG_CALL, Findings, Selection
from a3d.application.profiling.forecast import Card, Forecast, forecast
from a3d.application.profiling.model import Candidate, Profile, RegionWork
from a3d.application.profiling.settings import ProfileSettings
from a3d.llvm.nests import split_symbol
from a3d.llvm.openmp import source_function
from a3d.support.wording import duration

LARGE_REGION = 8000
"""The most operations in the code of a caller."""
_MARGIN, _NOISE_SAMPLES = 0.15, 3
"""A larger region or one more kernel must save this part of the best time, and the time of so many
samples besides. Less is within the error of the estimate."""
_LEAST_GAIN = 0.2
"""The part of the run that the regions must save for the estimate to overrule the samples."""


def best_regions(
    profile: Profile,
    settings: ProfileSettings,
    verdict: Callable[[str], Findings],
    card: Card,
    hottest: Selection,
) -> Selection:
    """`hottest` is the choice by time alone."""
    search = _RegionSearch(profile, settings, verdict, card)
    seconds = profile.processor_seconds
    best_seconds = seconds - search.gain(search.choose(margin=0))
    chosen = search.choose(_MARGIN * best_seconds + _NOISE_SAMPLES * seconds / profile.samples)
    if search.gain(chosen) > _LEAST_GAIN * seconds:
        grounds = {slug: search.why(slug) for slug in chosen}
        tried = {}
    else:
        # The estimate is rough, so the hottest code is still built, and the report has the last word.
        chosen = search.widen([each.slug for each in hottest.kernels], _MARGIN * seconds)
        grounds = {slug: search.why_despite_loss(slug) for slug in chosen}
        tried = dict(hottest.reasons)
    for slug in search.work:
        if verdict(slug) != Findings():
            tried.setdefault(slug, search.why_not(slug, chosen))
    reasons = {slug: reason for slug, reason in tried.items() if slug not in chosen}
    return Selection(
        kernels=[search.candidates[slug] for slug in chosen],
        passed_over=[search.candidates[slug] for slug in reasons],
        reasons=reasons,
        grounds=grounds,
    )


class _RegionSearch:
    """Candidates are named by their slugs."""

    def __init__(
        self,
        profile: Profile,
        settings: ProfileSettings,
        verdict: Callable[[str], Findings],
        card: Card,
    ) -> None:
        self._profile, self._verdict = profile, verdict
        self._most = max(settings.card_kernels, settings.kernels)
        self.candidates: dict[str, Candidate] = {each.slug: each for each in profile.candidates}
        self.work: dict[str, RegionWork] = {
            each.slug: each.work for each in profile.candidates if each.work
        }
        self._forecasts: dict[str, Forecast] = {
            slug: forecast(work, self._call_bytes(slug), profile.processor_seconds, card)
            for slug, work in self.work.items()
        }
        self._displaced: dict[str, list[str]] = {}
        """By region, the callees whose place it took in the latest choice."""

    def gain(self, slugs: list[str]) -> float:
        """The seconds that some kernels save together."""
        return sum(self._forecasts[slug].gain for slug in slugs)

    def choose(self, margin: float) -> list[str]:
        """The kernels, the most gainful first."""
        chosen: list[str] = []
        self._displaced = {}
        for slug in self._inside_out():
            # Of two functions that call each other, each holds the other.
            is_held = any(slug in self.work[other].holds for other in chosen)
            if is_held or self._obstacle(slug):
                continue
            held = [each for each in chosen if each in self.work[slug].holds]
            inner = self._foremost(held)
            if self.gain([slug]) > max(0, self.gain(inner) + margin * self._price(slug, inner)):
                self._displaced[slug] = self._outside_function(slug, inner)
                chosen = [slug, *(each for each in chosen if each not in held)]
        return self._foremost(chosen)

    def widen(self, chosen: list[str], margin: float) -> list[str]:
        """Some kernels, or in their place the regions around them that lose less."""
        self._displaced = {}
        for slug in self._inside_out():
            held = [each for each in chosen if each in self.work[slug].holds and each in self.work]
            if held and not self._obstacle(slug):
                is_own = all(self._function(each) == self._function(slug) for each in held)
                # A function takes over from its own loop, if that was chosen for its callees' sake.
                is_free = is_own and all(each in self._displaced for each in held)
                if self.gain([slug]) > self.gain(held) + (-margin if is_free else margin):
                    self._displaced[slug] = self._outside_function(slug, held)
                    chosen = [slug, *(each for each in chosen if each not in held)]
        return chosen

    def _inside_out(self) -> list[str]:
        return sorted(self.work, key=lambda slug: len(self.work[slug].holds))

    def _foremost(self, slugs: list[str]) -> list[str]:
        return sorted(slugs, key=lambda slug: -self._forecasts[slug].gain)[: self._most]

    def _price(self, slug: str, inner: list[str]) -> int:
        """The margins by which a region must beat those within it.

        A whole function is preferred to its own loops, and one kernel to several.
        """
        if not inner:
            return 1
        if all(self._function(each) == self._function(slug) for each in inner):
            return -len(inner)
        return 2 - len(inner)

    def _function(self, slug: str) -> tuple[str, str]:
        candidate = self.candidates[slug]
        return candidate.unit, source_function(split_symbol(candidate.symbol)[0])

    def _outside_function(self, slug: str, inner: list[str]) -> list[str]:
        """The callees that a region is chosen over, directly or through its own loops."""
        found = []
        for each in inner:
            is_own = self._function(each) == self._function(slug)
            found += self._displaced.get(each, []) if is_own else [each]
        return found

    def _obstacle(self, slug: str) -> str:
        """Why a candidate can be no kernel, whatever it would gain."""
        findings, work = self._verdict(slug), self.work[slug]
        if findings.refused or self.candidates[slug].symbol == "main":
            return "it cannot be extracted"
        if work.library_call:
            return f"it calls {work.library_call}"
        if findings.size > LARGE_REGION and slug not in self._profile.order:
            return f"it has {findings.size:,} operations, too many for one kernel"
        if (findings.operations or 0) > LONG_CALL and work.holds:
            return f"one call is too long to simulate: {findings.operations:,.0f} operations"
        return ""

    def _call_bytes(self, slug: str) -> float:
        """As measured, or else the least that the measurements of related candidates imply."""
        work, implied = self.work[slug], [0.0]
        if self._measured_bytes(slug):
            return self._measured_bytes(slug)
        for other, around in self.work.items():
            if other in work.holds and around.calls >= work.calls:
                implied.append(self._measured_bytes(other))
            elif slug in around.holds:
                part = min(1, work.operations / max(around.operations, 1))
                implied.append(self._measured_bytes(other) * part * around.calls / work.calls)
        return max(implied)

    def _measured_bytes(self, slug: str) -> float:
        findings = self._verdict(slug)
        return findings.reach if findings.production_reach is None else findings.production_reach

    def why(self, slug: str) -> str:
        """The grounds for a choice, in a sentence or two."""
        return f"Chosen by a first estimate: {self._account([slug])}.{self._alternative(slug)}"

    def why_despite_loss(self, slug: str) -> str:
        """The same where no region gains enough."""
        text = "Chosen for its share of the time, though by a first estimate no region gains much"
        account = f": {self._account([slug])}" if slug in self.work else ""
        return f"{text}{account}.{self._alternative(slug)}"

    def _alternative(self, slug: str) -> str:
        if not (inner := self._displaced.get(slug)):
            return ""
        names = ", ".join(self.candidates[each].name for each in inner)
        return f" With {names} in its place, {self._account(inner)}."

    def why_not(self, slug: str, chosen: list[str]) -> str:
        """Why a candidate that was tried is no kernel."""
        if obstacle := self._obstacle(slug):
            return obstacle
        for other in chosen:
            if slug in self.work[other].holds:
                return f"it runs on the card as a part of {self.candidates[other].name}"
        return f"it gains too little by a first estimate: {self._account([slug])}"

    def _account(self, slugs: list[str]) -> str:
        forecasts = [self._forecasts[slug] for slug in slugs]
        calls = sum(self.work[slug].calls for slug in slugs)
        calling = sum(each.launches + each.transfers for each in forecasts)
        return (
            f"{duration(sum(each.on_processor for each in forecasts))} on the processor become"
            f" {duration(sum(each.on_card for each in forecasts))} on the card"
            f" and {duration(calling)} for {calls:,} {'call' if calls == 1 else 'calls'}"
        )
