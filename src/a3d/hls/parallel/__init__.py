"""Automatic parallelisation: the iterations of a loop run on several cores (DOALL, fork-join).

    loop_shape      which loops have a known trip count, and carry only inductions and reductions
    independence    run-time checks that iterations keep out of one another's elements
    survey          which loops pass those checks on the recorded calls
    outline         splits a kernel into a master and a worker
    master, worker  the two sides of one parallel loop

`docs/dev/parallel.md` has the whole picture.
"""
