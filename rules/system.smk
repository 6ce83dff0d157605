"""Puts the kernels' designs on the target's card. It runs only with a target."""


rule system:
    """Choose the designs, wrap them in the shell, run the recorded calls, and measure the host."""
    input:
        card_inputs,
        unseen_changes("system"),
    output:
        system="{workload}/system/system.json",
    log:
        "{workload}/system.log",
    params:
        depends_on(
            "system",
            per_kernel=False,
            settings=["target.board", "target.dry_run_seconds", "dse.max_cores"],
            tools=["clang++", "verilator"],
            application=True,
        ),
    resources:
        **needs("system", gigabytes=8, minutes=180),
    conda:
        TOOLS
    shell:
        job_command("system")
