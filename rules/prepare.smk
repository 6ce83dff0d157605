"""Makes a kernel HLS-ready. It is a checkpoint, since a refusal changes the choice of kernels."""


PHASES = ["prune", "static_memory", "types", "loop_labels", "math", "final_check"]


checkpoint prepare:
    """Rewrite the kernel as synthesisable C++, in checked phases."""
    input:
        unseen_changes("prepare"),
        digest=rules.harness.output.digest,
        # These change with any edit to the application. The digest says whether the kernel has.
        extracted=of_any_age(*rules.deps.output, *rules.snapshot.output, rules.harness.output.kernel),
    output:
        kernel=update("{workload}/kernels/{kernel}/prepare/kernel.cpp"),
        interface="{workload}/kernels/{kernel}/prepare/interface.json",
    log:
        "{workload}/kernels/{kernel}/prepare.log",
    params:
        depends_on(
            "prepare",
            settings=["extract", "target.headroom"],
            tools=["clang++"],
            prompts=[*AGENTS, "preparing", *PHASES, "snapshot_engineer", "arbiter"],
        ),
    resources:
        **needs("prepare"),
    conda:
        TOOLS
    shell:
        job_command("prepare", sources="{input.digest:q}")
