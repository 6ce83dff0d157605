"""The guard on order-free sums that reach a recurrence, as in an iterative solver.

A recurrence may magnify the last places of a sum without bound, and whether it does depends on the
input. One that converges forgets them. So such sums are order-free only beside a residual: a sum
that is computed from the recurrence, and whose terms have all but vanished when the call ends.

                                        a3d::Convergence<...> norm_convergence;
    while (norm > goal) {               while (norm > goal) {
      ...                                 ...
      norm = sum of r[i] * r[i];    ->    norm = sum of r[i] * r[i];
                                          norm_convergence.note(norm_sum);
    }                                   }
                                        norm_convergence.check();

Such a solver may stop an iteration sooner or later than the application's, so the residual must be
too small for that to matter. An iterate's error is at most its relative residual times the condition
number, and conjugate gradients gain four digits in about 8 times that number's root in iterations.
So after k of them the residual must be below the tolerance over (k / 8) ** 2.
"""

from collections.abc import Collection

from a3d.numerics.flow import DataFlowGraph
from a3d.numerics.sums.long_sums import LongSum


def residuals(
    flow: DataFlowGraph, sums: Collection[LongSum], fall_bits: int
) -> list[LongSum] | None:
    """Those that show the convergence of every recurrence that `sums` reach, or None if none do."""
    unguarded = flow.downstream(each.loop.group for each in sums) & flow.recurrences()
    falling = [each for each in sums if each.least_fall >= fall_bits]
    found = []
    for each in sorted(falling, key=lambda each: each.least_fall, reverse=True):
        if shown := unguarded & flow.upstream([each.loop.group]):
            found.append(each)
            unguarded -= shown
    return None if unguarded else found
