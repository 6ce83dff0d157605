"""Chooses number formats and makes the first hardware."""


rule numerics:
    """Replay the prepared kernel, then find a format for each group of values."""
    input:
        rules.prepare.output,
        prompts("numerics"),
    output:
        KERNEL + "numerics/job.passed",
    log:
        KERNEL + "numerics.log",
    params:
        fingerprint("numerics"),
    resources:
        **needs("numerics"),
    shell:
        JOB


rule baseline:
    """Analyse the kernel and schedule it with no directives."""
    input:
        rules.numerics.output,
        prompts("baseline"),
    output:
        KERNEL + "baseline/job.passed",
    log:
        KERNEL + "baseline.log",
    params:
        fingerprint("baseline"),
    resources:
        **needs("baseline"),
    shell:
        JOB


rule synthesis:
    """Simulate the baseline design on the recorded calls."""
    input:
        rules.baseline.output,
    output:
        KERNEL + "synthesis/job.passed",
    log:
        KERNEL + "synthesis.log",
    params:
        fingerprint("synthesis"),
    resources:
        **needs("synthesis"),
    shell:
        JOB
