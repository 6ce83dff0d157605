"""Estimates points of the design space in batches, then verifies those on the front in rounds."""


rule dse_spec:
    """Write the design space."""
    input:
        rules.synthesis.output,
        prompts("dse_spec"),
    output:
        "{workload}/kernels/{kernel}/dse_spec/job.passed",
    log:
        "{workload}/kernels/{kernel}/dse_spec.log",
    params:
        fingerprint("dse_spec"),
    resources:
        **needs("dse_spec"),
    conda:
        TOOLS
    shell:
        job_command("dse_spec")


checkpoint gen_dse:
    """Expand the space into a directive file for each point."""
    input:
        rules.dse_spec.output,
    output:
        "{workload}/kernels/{kernel}/gen_dse/job.passed",
    log:
        "{workload}/kernels/{kernel}/gen_dse.log",
    params:
        fingerprint("gen_dse"),
    conda:
        TOOLS
    shell:
        job_command("gen_dse")


checkpoint search:
    """Choose a batch of points, leaving out those that cannot be scheduled or that repeat another."""
    input:
        lambda wildcards: end_of_batch(wildcards, int(wildcards.item) - 1),
    output:
        "{workload}/kernels/{kernel}/search/{item}/job.passed",
    log:
        "{workload}/kernels/{kernel}/search/{item}.log",
    params:
        fingerprint("search"),
    conda:
        TOOLS
    shell:
        job_command("search")


rule dse_point:
    """Schedule one point. Its id stands for its directives, so it outlives changes to the space."""
    input:
        rules.synthesis.output,
    output:
        "{workload}/kernels/{kernel}/dse_point/{item}/job.passed",
    log:
        "{workload}/kernels/{kernel}/dse_point/{item}.log",
    params:
        fingerprint("dse_point"),
    resources:
        **needs("dse_point"),
    group:
        lambda wildcards: scheduling.group("dse_point", plan_of(wildcards))
    conda:
        TOOLS
    shell:
        job_command("dse_point")


checkpoint candidates:
    """Choose the designs that one round verifies."""
    input:
        lambda wildcards: end_of_round(wildcards, int(wildcards.item) - 1),
    output:
        "{workload}/kernels/{kernel}/candidates/{item}/job.passed",
    log:
        "{workload}/kernels/{kernel}/candidates/{item}.log",
    params:
        fingerprint("candidates"),
    conda:
        TOOLS
    shell:
        job_command("candidates")


rule cosimulation:
    """Simulate one design on the recorded calls."""
    input:
        rules.dse_point.output,
    output:
        "{workload}/kernels/{kernel}/cosimulation/{item}/job.passed",
    log:
        "{workload}/kernels/{kernel}/cosimulation/{item}.log",
    params:
        fingerprint("cosimulation"),
    resources:
        **needs("cosimulation"),
    conda:
        TOOLS
    shell:
        job_command("cosimulation")


rule full_synthesis:
    """Map one design to the technology, for its area and clock."""
    input:
        rules.cosimulation.output,
    output:
        "{workload}/kernels/{kernel}/full_synthesis/{item}/job.passed",
    log:
        "{workload}/kernels/{kernel}/full_synthesis/{item}.log",
    params:
        fingerprint("full_synthesis"),
    resources:
        **needs("full_synthesis"),
    conda:
        TOOLS
    shell:
        job_command("full_synthesis")


rule pareto:
    """Keep the measured designs that no other beats."""
    input:
        end_of_rounds,
    output:
        "{workload}/kernels/{kernel}/pareto/job.passed",
    log:
        "{workload}/kernels/{kernel}/pareto.log",
    params:
        fingerprint("pareto"),
    conda:
        TOOLS
    shell:
        job_command("pareto")
