"""Lists the design choices."""


rule dse_spec:
    """Write the design space."""
    input:
        rules.baseline.output.loops,
        rules.synthesis.output,
        unseen_changes("dse_spec"),
    output:
        space=update("{workload}/kernels/{kernel}/dse_spec/space.yaml"),
    log:
        "{workload}/kernels/{kernel}/dse_spec.log",
    params:
        depends_on(
            "dse_spec",
            settings=["dse.space", "dse.points", "dse.max_area", "dse.max_banks", "dse.max_cores", *MAPPING],
            backend=True,
            prompts=[*AGENTS, "space_enumerator"],
        ),
    resources:
        **needs("dse_spec"),
    conda:
        TOOLS
    shell:
        job_command("dse_spec")


rule gen_dse:
    """Expand the space into a directive file for each point."""
    input:
        rules.dse_spec.output,
        unseen_changes("gen_dse"),
    output:
        manifest="{workload}/kernels/{kernel}/gen_dse/manifest.csv",
        grid="{workload}/kernels/{kernel}/gen_dse/grid.json",
    log:
        "{workload}/kernels/{kernel}/gen_dse.log",
    params:
        depends_on("gen_dse", stage="dse_spec", settings=["dse.max_banks"]),
    localrule: True  # It takes less time than a submission.
    conda:
        TOOLS
    shell:
        job_command("gen_dse")
