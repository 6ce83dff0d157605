"""Perturbation testing: calls that the application did not make, derived from those that it did.

Formats always suit the calls that they were chosen on. Whether the guards catch the rest shows
only on others, so the inputs are jittered and rescaled, mostly beyond the margins.
"""

import itertools
from collections.abc import Iterator, Mapping

import numpy as np
from numpy.typing import NDArray

from a3d.abi.image import Image
from a3d.extraction.prepare.kernel import PreparedKernel
from a3d.numerics.formats import widened
from a3d.numerics.probe import Observation, Probe
from a3d.support.activity import announce

_JITTERS = (2.0**-8, 2.0**-15)
_SCALES = (1, 3, 1 / 7, 1 / 50, 1e-3, 1e-6)
_MOST_TRIALS = 48
_UNSEEN_WORK = 200_000_000
"""In statements on reals. The probe runs some 50 million in a second."""
_WORK_FOR_SCALES = 2 * _UNSEEN_WORK
"""More is spent so that each scale is tried once."""


def unseen(probe: Probe, recorded: list[Observation]) -> Iterator[Observation]:
    """Calls for the final check. The first rescale all ports together, the rest one or two."""
    random = np.random.default_rng(1)
    names = list(probe.kernel.reals)
    sources = _rotation(recorded)
    for number, source in enumerate(sources):
        announce(f"checking altered call {number + 1} of {len(sources)}")
        if number < len(_SCALES):
            scales = dict.fromkeys(names, _SCALES[number])
        else:
            scales = {
                name: 2 ** random.uniform(-9, 2)
                for name in names
                if random.random() < 1.5 / len(names)
            }
        jitter = _JITTERS[number // len(_SCALES) % 2]
        before = _altered(probe.kernel, source.sample.before, 100 + number, jitter, scales)
        # Other inputs may keep a loop from ever ending.
        work_limit = 4 * source.work + 10_000
        if call := probe.observe(f"altered {source.sample.name}", before, work_limit):
            yield call


def _rotation(calls: list[Observation]) -> list[Observation]:
    """The calls that do anything, last first and in turn, as many times as the work allows."""
    busy = [call for call in reversed(calls) if call.work]
    if not busy:
        return []
    affordable = _UNSEEN_WORK // max(map(_cost, busy))
    count = min(max(affordable, len(_SCALES)), _MOST_TRIALS)

    # The first is tried whatever it costs. A later one that is too long leaves its turn to the next.
    chosen: list[Observation] = []
    left = _WORK_FOR_SCALES
    for call in itertools.islice(itertools.cycle(busy), count * len(busy)):
        is_short = _cost(call) <= _UNSEEN_WORK // _MOST_TRIALS
        if not chosen or is_short or _cost(call) <= left:
            chosen.append(call)
            left -= _cost(call)
    return chosen[:count]


def _cost(call: Observation) -> int:
    return call.work + sum(values.size for values in call.sample.before.values())


def _altered(
    kernel: PreparedKernel, before: Image, seed: int, jitter: float, scales: Mapping[str, float]
) -> Image:
    image = dict(before)
    salt = np.random.default_rng(seed).integers(2**63, dtype=np.uint64)
    for name, port in kernel.reals.items():
        if port.direction != "out":
            values = widened(before[name])
            with np.errstate(all="ignore"):
                jittered = values * (1 + jitter * _noise(values, salt))
                image[name] = (jittered * scales.get(name, 1)).astype(port.dtype)
    return image


def _noise(values: NDArray[np.float64], salt: np.uint64) -> NDArray[np.float64]:
    """A number from -1 to 1 for each value. It is a hash of the magnitude, so ties stay ties."""
    mixed = abs(values).view(np.uint64) ^ salt
    for _ in range(2):
        mixed = (mixed ^ (mixed >> np.uint64(32))) * np.uint64(0x9E3779B97F4A7C15)
    return np.asarray(mixed / 2.0**63 - 1)
