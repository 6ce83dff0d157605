"""Estimates points of the design space, in batches."""


checkpoint search:
    """Choose a batch of points, leaving out those that cannot be scheduled or that repeat another."""
    input:
        rules.gen_dse.output,
        lambda wildcards: estimates(wildcards, int(wildcards.item) - 1),
        unseen_changes("search"),
    output:
        batch="{workload}/kernels/{kernel}/search/{item}/batch.json",
    log:
        "{workload}/kernels/{kernel}/search/{item}.log",
    params:
        depends_on(
            "search",
            stage="dse_point",
            settings=["dse.search", "dse.grid_points", "dse.budget", "dse.batches", "dse.seed", *MAPPING],
            backend=True,
        ),
    localrule: True  # It takes less time than a submission.
    conda:
        TOOLS
    shell:
        job_command("search")


rule dse_point:
    """Make one point's Verilog, and estimate its figures."""
    input:
        unseen_changes("dse_point"),
        kernel=[rules.baseline.output.ir, *rules.synthesis.output],
        # A point's id stands for its directives, so it outlives changes to the space.
        manifest=of_any_age(rules.gen_dse.output.manifest),
    output:
        point="{workload}/kernels/{kernel}/dse_point/{item}/point.json",
        **design_outputs("{workload}/kernels/{kernel}/dse_point/{item}"),
    log:
        "{workload}/kernels/{kernel}/dse_point/{item}.log",
    params:
        depends_on(
            "dse_point",
            settings=["dse.ram_bank_cost", "dse.ram_port_cost", "dse.ram_bit_cost", "dse.max_cores"]
            + ["hls.seconds", *MAPPING],
            backend=True,
        ),
    group:
        lambda wildcards: point_group(wildcards.workload)
    resources:
        **needs("dse_point", gigabytes=2, minutes=10, runs_hls_tool=True),
    conda:
        TOOLS
    shell:
        job_command("dse_point", sources="{input.kernel:q}")
