"""Chooses number formats, and checks the whole application with them."""


rule numerics:
    """Find a format for each group of values that keeps the application's results."""
    input:
        unseen_changes("numerics"),
        prepared=rules.prepare.output,
        # If only the application has changed, application_check is enough.
        application=ancient(built),
    output:
        formats="{workload}/kernels/{kernel}/numerics/formats.json",
        header=update("{workload}/kernels/{kernel}/numerics/formats.h"),
        kernel=update("{workload}/kernels/{kernel}/numerics/kernel.cpp"),
        interface="{workload}/kernels/{kernel}/numerics/interface.json",
        comparison="{workload}/kernels/{kernel}/numerics/comparison.json",
    log:
        "{workload}/kernels/{kernel}/numerics.log",
    params:
        depends_on(
            "numerics",
            settings=["numerics", *MAPPING],
            workload=["tolerance", "check"],
            tools=["clang++", "yosys"],
            production=True,
            prompts=[*AGENTS, "numerics_explorer"],
        ),
    resources:
        **needs("numerics"),
    conda:
        TOOLS
    shell:
        job_command("numerics", sources="{input.prepared:q}")


rule application_check:
    """Run the application as it is now, with all kernels in their formats."""
    input:
        rules.profile.output,
        all_formats,
        unseen_changes("application_check"),
    output:
        comparison="{workload}/application_check/comparison.json",
    log:
        "{workload}/application_check.log",
    params:
        depends_on(
            "application_check",
            stage="numerics",
            per_kernel=False,
            tools=["clang++"],
            application=True,
        ),
    resources:
        **needs("application_check"),
    conda:
        TOOLS
    shell:
        job_command("application_check")
