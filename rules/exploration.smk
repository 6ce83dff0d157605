"""Estimates points of the design space in batches, then verifies those on the front in rounds."""

import itertools


def end_of_batch(wildcards, number):
    """The stamps that end a batch of the search. Batch 0 is the expansion of the space."""
    if number == 0:
        wait_for(wildcards.workload, "gen_dse", wildcards.kernel)
    else:
        wait_for(wildcards.workload, "search", wildcards.kernel, str(number))
    return [str(job.stamp) for job in RUN[wildcards.workload].batch_jobs(wildcards.kernel, number)]


def end_of_round(wildcards, number):
    """The stamps that end a round of verification. Round 0 is the search."""
    results = RUN[wildcards.workload]
    if number == 0:
        for batch in itertools.count(1):
            stamps = end_of_batch(wildcards, batch)
            if results.batch(wildcards.kernel, batch).last:
                return stamps
    wait_for(wildcards.workload, "candidates", wildcards.kernel, str(number))
    return [str(job.stamp) for job in results.round_jobs(wildcards.kernel, number)]


def end_of_rounds(wildcards):
    """The stamps that end the last round."""
    for number in itertools.count(1):
        stamps = end_of_round(wildcards, number)
        if RUN[wildcards.workload].round(wildcards.kernel, number).last:
            return stamps


rule dse_spec:
    """Write the design space."""
    input:
        rules.synthesis.output,
        prompts("dse_spec"),
    output:
        KERNEL + "dse_spec/job.passed",
    log:
        KERNEL + "dse_spec.log",
    params:
        fingerprint("dse_spec"),
    resources:
        **needs("dse_spec"),
    shell:
        JOB


checkpoint gen_dse:
    """Expand the space into a directive file for each point."""
    input:
        rules.dse_spec.output,
    output:
        KERNEL + "gen_dse/job.passed",
    log:
        KERNEL + "gen_dse.log",
    params:
        fingerprint("gen_dse"),
    shell:
        JOB


checkpoint search:
    """Choose a batch of points, leaving out those that cannot be scheduled or that repeat another."""
    input:
        lambda wildcards: end_of_batch(wildcards, int(wildcards.item) - 1),
    output:
        KERNEL + "search/{item}/job.passed",
    log:
        KERNEL + "search/{item}.log",
    params:
        fingerprint("search"),
    shell:
        JOB


rule dse_point:
    """Schedule one point. Its id stands for its directives, so it outlives changes to the space."""
    input:
        rules.synthesis.output,
    output:
        KERNEL + "dse_point/{item}/job.passed",
    log:
        KERNEL + "dse_point/{item}.log",
    params:
        fingerprint("dse_point"),
    resources:
        **needs("dse_point"),
    group:
        lambda wildcards: scheduling.group("dse_point", plan_of(wildcards))
    shell:
        JOB


checkpoint candidates:
    """Choose the designs that one round verifies."""
    input:
        lambda wildcards: end_of_round(wildcards, int(wildcards.item) - 1),
    output:
        KERNEL + "candidates/{item}/job.passed",
    log:
        KERNEL + "candidates/{item}.log",
    params:
        fingerprint("candidates"),
    shell:
        JOB


rule cosimulation:
    """Simulate one design on the recorded calls."""
    input:
        rules.dse_point.output,
    output:
        KERNEL + "cosimulation/{item}/job.passed",
    log:
        KERNEL + "cosimulation/{item}.log",
    params:
        fingerprint("cosimulation"),
    resources:
        **needs("cosimulation"),
    shell:
        JOB


rule full_synthesis:
    """Map one design to the technology, for its area and clock."""
    input:
        rules.cosimulation.output,
    output:
        KERNEL + "full_synthesis/{item}/job.passed",
    log:
        KERNEL + "full_synthesis/{item}.log",
    params:
        fingerprint("full_synthesis"),
    resources:
        **needs("full_synthesis"),
    shell:
        JOB


rule pareto:
    """Keep the measured designs that no other beats."""
    input:
        end_of_rounds,
    output:
        KERNEL + "pareto/job.passed",
    log:
        KERNEL + "pareto.log",
    params:
        fingerprint("pareto"),
    shell:
        JOB
