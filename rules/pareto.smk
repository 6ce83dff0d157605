"""Verifies the best points in rounds, and keeps those that no other beats."""


checkpoint candidates:
    """Choose the designs that one round verifies."""
    input:
        estimates,
        lambda wildcards: measurements(wildcards, int(wildcards.item) - 1),
        unseen_changes("candidates"),
    output:
        round="{workload}/kernels/{kernel}/candidates/{item}/round.json",
    log:
        "{workload}/kernels/{kernel}/candidates/{item}.log",
    params:
        depends_on(
            "candidates",
            stage="pareto",
            settings=["dse.candidates", "dse.max_cycles", "dse.max_luts", "dse.min_designs", "dse.rounds"],
        ),
    localrule: True  # It takes less time than a submission.
    conda:
        TOOLS
    shell:
        job_command("candidates")


rule cosimulation:
    """Simulate one design on the recorded calls."""
    input:
        rules.dse_point.output,
        unseen_changes("cosimulation"),
    output:
        cycles="{workload}/kernels/{kernel}/cosimulation/{item}/cosimulation.json",
    log:
        "{workload}/kernels/{kernel}/cosimulation/{item}.log",
    params:
        depends_on("cosimulation", stage="pareto", tools=["verilator"], backend=True),
    resources:
        **needs("cosimulation", minutes=180, runs_hls_tool=True),
    conda:
        TOOLS
    shell:
        job_command("cosimulation")


rule full_synthesis:
    """Map one design to the technology, for its area and clock."""
    input:
        rules.dse_point.output,
        rules.cosimulation.output,
        unseen_changes("full_synthesis"),
    output:
        figures="{workload}/kernels/{kernel}/full_synthesis/{item}/synthesis.json",
    log:
        "{workload}/kernels/{kernel}/full_synthesis/{item}.log",
    params:
        depends_on(
            "full_synthesis",
            stage="pareto",
            settings=["technology", "target.board", "dse.max_cores"],
            tools=["yosys"],
            backend=True,
        ),
    resources:
        **needs("full_synthesis", gigabytes=8, minutes=120),
    conda:
        TOOLS
    shell:
        job_command("full_synthesis")


rule pareto:
    """Keep the measured designs that no other beats."""
    input:
        measurements,
        unseen_changes("pareto"),
    output:
        front="{workload}/kernels/{kernel}/pareto/front.json",
    log:
        "{workload}/kernels/{kernel}/pareto.log",
    params:
        depends_on("pareto", backend=True),
    localrule: True  # It takes less time than a submission.
    conda:
        TOOLS
    shell:
        job_command("pareto")
