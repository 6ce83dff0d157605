"""Order-free sums: reductions on reals that become reductions on integers.

The HLS engine never changes a result, so it can only share a loop among cores if the order of the
trips makes no difference to any bit. A tolerance allows that here, where the result is defined.

    scalars      what the next four need to know of the kernel's text
    spelling     `s = t + s` becomes `s += t`
    extremes     the loops that only keep a maximum or a minimum, and their new text
    loops        the loops that only add to a variable, and their new text
    scatters     the loops that only add to an array, at places that data decide, and their new text
    long_sums    those among them that have many terms
    drift        what may depend on a sum that no longer has the application's bits
    convergence  the guard on sums that reach a recurrence
    plan         the accumulator of each, which `native/a3d_sums.h` or `a3d_scatter.h` defines
"""
