"""Finds where the application spends its time."""


checkpoint profile:
    """Rank the functions and loop nests by sampled time, and choose the first candidates."""
    input:
        built,
        unseen_changes("profile"),
    output:
        profile="{workload}/profile/profile.json",
    log:
        "{workload}/profile.log",
    params:
        depends_on(
            "profile",
            per_kernel=False,
            settings=["profile"],
            workload=["kernels"],
            application=True,
            production=True,
            prompts=[*AGENTS, "workload_analyst", "profiler"],
        ),
    resources:
        **needs("profile"),
    conda:
        TOOLS
    shell:
        job_command("profile")
