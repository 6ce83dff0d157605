"""Takes a kernel out of its application and makes it ready for synthesis.

These are checkpoints, since a refusal at any of them changes which candidates are the kernels.
"""


checkpoint deps:
    """Find all that the kernel and its callees read and write."""
    input:
        rules.profile.output,
        prompts("deps"),
    output:
        KERNEL + "deps/job.passed",
    log:
        KERNEL + "deps.log",
    params:
        fingerprint("deps"),
    resources:
        **needs("deps"),
    shell:
        JOB


checkpoint snapshot:
    """Record real calls."""
    input:
        rules.deps.output,
        prompts("snapshot"),
    output:
        KERNEL + "snapshot/job.passed",
    log:
        KERNEL + "snapshot.log",
    params:
        fingerprint("snapshot"),
    resources:
        **needs("snapshot"),
    shell:
        JOB


checkpoint harness:
    """Replay the calls on the kernel alone."""
    input:
        rules.snapshot.output,
        prompts("harness"),
    output:
        KERNEL + "harness/job.passed",
    log:
        KERNEL + "harness.log",
    params:
        fingerprint("harness"),
    resources:
        **needs("harness"),
    shell:
        JOB


checkpoint prepare:
    """Rewrite the kernel as synthesisable C++, in checked phases."""
    input:
        ancient(rules.harness.output),  # The harness job itself says whether the kernel has changed.
        prompts("prepare"),
    output:
        KERNEL + "prepare/job.passed",
    log:
        KERNEL + "prepare.log",
    params:
        fingerprint("prepare"),
    resources:
        **needs("prepare"),
    shell:
        JOB
