"""A number format for each group of real values in a kernel, and the guards that make it safe.

A group is the values that share a typedef in the prepared kernel. `stage.run` takes these steps:

    probe, survey    profile the recorded calls: the data-flow graph, and each group's range
    ieee, signs      find the groups that must stay IEEE, and what is known of signs and zeros
    analysis         forward error analysis: each error as a linear form in the unknown widths
    demands          turn the tolerance into inequalities on those forms
    widths           word-length optimisation: the cheapest widths that satisfy them
    guards           a run-time check for each thing that the analysis assumed
    contrast         and for what the host may magnify on another input
    sums             for a target, let long sums be added in any order
    verify, trials   compile the kernel in those formats, and test it

`search` drives the steps from `ieee` to `guards`, once for each choice of `candidates`. In IEEE
arithmetic, `running_error` guards the decisions on elementary functions, and the results that
`magnification` names. Most guards are part of a
group's type, but `error_arrays` and `trip_counter` add statements to the kernel's `source`.
"""
