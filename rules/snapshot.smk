"""Records a kernel's calls. It is a checkpoint, since a refusal changes the choice of kernels."""


checkpoint snapshot:
    """Record real calls. snapshot.json lists their files."""
    input:
        rules.deps.output,
        unseen_changes("snapshot"),
    output:
        snapshots="{workload}/kernels/{kernel}/snapshot/snapshot.json",
        capture=update("{workload}/kernels/{kernel}/snapshot/capture.cpp"),
    log:
        "{workload}/kernels/{kernel}/snapshot.log",
    params:
        depends_on(
            "snapshot",
            settings=["extract"],
            tools=["clang++"],
            production=True,
            prompts=[*AGENTS, "snapshot_engineer"],
        ),
    resources:
        **needs("snapshot"),
    conda:
        TOOLS
    shell:
        job_command("snapshot")
