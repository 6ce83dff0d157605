"""Which candidates are the kernels, given what is known of those that have been tried.

It is a lazy best-first search. An untried candidate is taken at its best, so its score is an upper
bound. The workflow tries what is chosen and asks again, until nothing changes.

    main -> step -> force             `force` is the hottest function. If it is refused or its calls
                      for (i ...)     are too long, the search goes inwards, to its loop nests. If
                        for (j ...)   they do little for their data, it goes outwards, to `step`.

With a target, `regions.py` has the last word.
"""

from collections.abc import Callable, Iterator

from a3d.application.profiling.findings import LONG_CALL, LONG_NEST, Findings, Selection
from a3d.application.profiling.forecast import Card
from a3d.application.profiling.model import Candidate, KernelSite, Profile
from a3d.application.profiling.regions import best_regions
from a3d.application.profiling.settings import ProfileSettings
from a3d.llvm.nests import split_symbol
from a3d.llvm.openmp import source_function

LARGE_CALLER = 4000
"""A caller may be this many operations larger than the kernel whose place it takes."""
_MOST = 0.7
"""The part of a candidate's score that its nests must reach to take its place."""


def select(
    profile: Profile,
    settings: ProfileSettings,
    verdict: Callable[[str], Findings],
    card: Card | None = None,
) -> Selection:
    """The best candidates. `verdict` is given a slug."""
    if not profile.candidates:
        return Selection(list(profile.kernels))
    hottest = _by_share(profile, settings, verdict)
    if card and any(each.work for each in profile.candidates):
        return best_regions(profile, settings, verdict, card, hottest)
    return hottest


def _by_share(
    profile: Profile, settings: ProfileSettings, verdict: Callable[[str], Findings]
) -> Selection:
    search = _CandidateSearch(profile, settings, verdict)
    starts = [search.candidates[slug] for slug in profile.order]
    if profile.named:
        groups = [search.inwards(each) or search.first_try(each) for each in starts]
    else:
        groups = search.best(starts) or [search.first_try(starts[0])]
    kernels: dict[str, KernelSite] = {each.slug: each for group in groups for each in group}
    others: list[KernelSite] = [each for slug, each in search.tried.items() if slug not in kernels]
    return Selection(
        list(kernels.values()), others, {each.slug: search.reason(each.slug) for each in others}
    )


def everything(profile: Profile) -> Iterator[KernelSite]:
    """All that can become a kernel."""
    yield from profile.kernels
    yield from profile.candidates


def is_optional(profile: Profile, slug: str) -> bool:
    """Whether a candidate's refusal may be made up for by others."""
    return any(
        each.slug == slug and (not profile.named or slug not in profile.order or bool(each.nests))
        for each in profile.candidates
    )


class _CandidateSearch:
    def __init__(
        self, profile: Profile, settings: ProfileSettings, verdict: Callable[[str], Findings]
    ) -> None:
        self.profile = profile
        self.settings = settings
        self.verdict = verdict
        self.candidates = {each.slug: each for each in profile.candidates}
        self.tried: dict[str, Candidate] = {}
        self._reasons: dict[str, str] = {}

    def score(self, group: list[Candidate]) -> float:
        """The share of the time, less for kernels that do little with their data."""
        return sum(each.work_share * self._worth(each) for each in group)

    def _worth(self, candidate: Candidate) -> float:
        intensity, enough = self.verdict(candidate.slug).intensity, self.settings.min_intensity
        return 1 if intensity >= enough else float((intensity / enough) ** 0.25)

    def first_try(self, candidate: Candidate) -> list[Candidate]:
        """What stands for a candidate before anything is known.

        `main` is entered once, and never hooked.
        """
        if candidate.symbol == "main":
            return [self.candidates[slug] for slug in candidate.nests]
        return [candidate]

    def inwards(self, candidate: Candidate) -> list[Candidate]:
        """The candidate whole, or else the nests inside it that can be kernels."""

        def nests() -> list[Candidate]:
            return [
                each for slug in candidate.nests for each in self.inwards(self.candidates[slug])
            ]

        if candidate.symbol == "main":
            return nests()
        self.tried[candidate.slug] = candidate
        verdict = self.verdict(candidate.slug)
        if verdict.refused:
            return nests()
        if self.profile.named and candidate.slug in self.profile.order:
            return [candidate]
        long = (verdict.operations or 0) > (LONG_NEST if candidate.is_nest else LONG_CALL)
        enough = _MOST * self.score([candidate])
        if long and sum(self.candidates[slug].work_share for slug in candidate.nests) >= enough:
            inner = nests()
            if inner and self.score(inner) >= enough:
                self._reasons[candidate.slug] = (
                    f"one call is long: {verdict.operations:,.0f} operations"
                )
                return inner
        return [candidate]

    def outwards(self, candidate: Candidate, below: tuple[Candidate, ...] = ()) -> list[Candidate]:
        """The same, or callers in its place if its calls are too small.

        `below` are the callees that led here.
        """
        group = [
            each for each in self.inwards(candidate) if not below or self._is_modest(each, below[0])
        ]
        if group != [candidate] or self._worth(candidate) == 1:
            return group
        for caller in (self.candidates[slug] for slug in candidate.callers):
            if caller not in below and caller.work_share > self.score(group):
                group = max(group, self.outwards(caller, (*below, candidate)), key=self.score)
        return group

    def _is_modest(self, caller: Candidate, callee: Candidate) -> bool:
        verdict = self.verdict(caller.slug)
        if verdict.size > self.verdict(callee.slug).size + LARGE_CALLER:
            self._reasons[caller.slug] = (
                f"it has {verdict.size:,} operations, too many to stand in for {callee.name}"
            )
        elif (verdict.operations or 0) > LONG_CALL:
            self._reasons[caller.slug] = (
                f"one call is too long to simulate: {verdict.operations:,.0f} operations"
            )
        else:
            return True
        return False

    def best(self, starts: list[Candidate]) -> list[list[Candidate]]:
        """As many groups as are wanted.

        A cooler candidate is tried only if its own work could beat one of them.
        """
        groups: list[list[Candidate]] = []
        for start in starts:
            full = len(groups) >= self.settings.kernels
            if full and start.own_share <= self.score(groups[-1]):
                continue
            if groups and start.own_share < self.settings.min_share:
                break
            taken = [each for group in groups for each in group]
            new = [
                each
                for each in self.outwards(start)
                if each not in taken and self._may_enclose(each, taken)
            ]
            groups = self._without_covered([*groups, new])
            groups.sort(key=self.score, reverse=True)
            del groups[self.settings.kernels :]
        return groups

    def _may_enclose(self, candidate: Candidate, hotter: list[Candidate]) -> bool:
        """A candidate with work of its own must also be modest, if it calls a hotter one."""
        inside = self.verdict(candidate.slug).functions
        return all(self._is_modest(candidate, each) for each in hotter if each.symbol in inside)

    def _without_covered(self, groups: list[list[Candidate]]) -> list[list[Candidate]]:
        chosen = [each for group in groups for each in group]
        remaining = []
        for group in groups:
            if kept := [each for each in group if not self._is_covered(each, chosen)]:
                remaining.append(kept)
        return remaining

    def _is_covered(self, candidate: Candidate, chosen: list[Candidate]) -> bool:
        """Whether its calls come from within another kernel, whose hardware would leave it none."""
        symbol = split_symbol(candidate.symbol)[0]
        home = (source_function(symbol), candidate.unit)
        whole = next(each for each in self.candidates.values() if (each.symbol, each.unit) == home)
        callers = {self.candidates[slug].symbol for slug in whole.callers}
        for other in chosen:
            inside = self.verdict(other.slug).functions
            # Of two that call each other, the hotter stays.
            above = (other.work_share, other.slug) > (candidate.work_share, candidate.slug)
            around = source_function(split_symbol(other.symbol)[0])
            has_all_callers = callers <= inside | {around}
            if symbol in inside and above and has_all_callers:
                self._reasons[candidate.slug] = f"it is a part of {other.name}"
                return True
        return False

    def reason(self, slug: str) -> str:
        """Why a candidate that was not refused is no kernel."""
        verdict = self.verdict(slug)
        if slug in self._reasons or self._worth(self.candidates[slug]) == 1:
            return self._reasons.get(slug, "another candidate takes over more of the time")
        work = f"{verdict.operations:,.0f} operations on {verdict.reach:,.0f} bytes"
        return f"a call does little for its transfer: {work}"
