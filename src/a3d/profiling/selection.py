"""Which candidates are the kernels, given what is known of those that have been tried."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass, field

from a3d.profiling.model import Candidate, Kernel, Profile


@dataclass(frozen=True)
class Verdict:
    """What the stages from deps to prepare have found out about a candidate so far."""

    refused: bool = False


@dataclass
class Selection:
    """The kernels, and the candidates that were tried before them."""

    kernels: list[Kernel] = field(default_factory=list)
    """One that has been refused is among them only if nothing can take its place."""
    passed_over: list[Kernel] = field(default_factory=list)


def select(profile: Profile, verdict: Callable[[str], Verdict]) -> Selection:
    """The best candidates, taking each one that is still untried at its word. `verdict` is given a slug."""
    if not profile.candidates:
        return Selection(list(profile.kernels))
    tried: dict[str, Kernel] = {}

    def options(candidate: Candidate) -> list[Candidate]:
        if not verdict(candidate.slug).refused:
            return [candidate]
        tried[candidate.slug] = candidate
        return []

    if profile.named:
        chosen = [options(each) or [each] for each in profile.candidates]
    else:
        chosen = []
        for candidate in profile.candidates:
            if len(chosen) < profile.wanted and (found := options(candidate)):
                chosen.append(found)
        chosen = chosen or [profile.candidates[:1]]
    kernels: dict[str, Kernel] = {each.slug: each for group in chosen for each in group}
    return Selection(list(kernels.values()), [each for slug, each in tried.items() if slug not in kernels])


def everything(profile: Profile) -> Iterator[Kernel]:
    """All that can become a kernel."""
    yield from profile.kernels
    yield from profile.candidates


def is_optional(profile: Profile, slug: str) -> bool:
    """Whether a candidate's refusal may be made up for by others."""
    return bool(profile.candidates) and not profile.named
