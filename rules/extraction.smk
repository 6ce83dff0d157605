"""Takes a kernel out of its application and makes it ready for synthesis.

These are checkpoints, since a refusal at any of them changes which candidates are the kernels.
"""


checkpoint deps:
    """Find all that the kernel and its callees read and write."""
    input:
        rules.profile.output,
        prompts("deps"),
    output:
        "{workload}/kernels/{kernel}/deps/job.passed",
    log:
        "{workload}/kernels/{kernel}/deps.log",
    params:
        fingerprint("deps"),
    resources:
        **needs("deps"),
    conda:
        TOOLS
    shell:
        job_command("deps")


checkpoint snapshot:
    """Record real calls."""
    input:
        rules.deps.output,
        prompts("snapshot"),
    output:
        "{workload}/kernels/{kernel}/snapshot/job.passed",
    log:
        "{workload}/kernels/{kernel}/snapshot.log",
    params:
        fingerprint("snapshot"),
    resources:
        **needs("snapshot"),
    conda:
        TOOLS
    shell:
        job_command("snapshot")


checkpoint harness:
    """Replay the calls on the kernel alone."""
    input:
        rules.snapshot.output,
        prompts("harness"),
    output:
        "{workload}/kernels/{kernel}/harness/job.passed",
    log:
        "{workload}/kernels/{kernel}/harness.log",
    params:
        fingerprint("harness"),
    resources:
        **needs("harness"),
    conda:
        TOOLS
    shell:
        job_command("harness")


checkpoint prepare:
    """Rewrite the kernel as synthesisable C++, in checked phases."""
    input:
        ancient(rules.harness.output),  # The harness job itself says whether the kernel has changed.
        prompts("prepare"),
    output:
        "{workload}/kernels/{kernel}/prepare/job.passed",
    log:
        "{workload}/kernels/{kernel}/prepare.log",
    params:
        fingerprint("prepare"),
    resources:
        **needs("prepare"),
    conda:
        TOOLS
    shell:
        job_command("prepare")
