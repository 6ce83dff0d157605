"""Measures how well tests cover the fastest design. It runs only when asked for."""


rule coverage:
    """Test the design on generated calls, and measure what they cover and which faults they catch."""
    input:
        rules.pareto.output,
        unseen_changes("coverage"),
    output:
        coverage="{workload}/kernels/{kernel}/coverage/coverage.json",
    log:
        "{workload}/kernels/{kernel}/coverage.log",
    params:
        depends_on(
            "coverage",
            settings=["target.board"]
            + [f"coverage.{key}" for key in ("seeds", "calls", "cycles", "faults", "seconds")],
            tools=["clang++", "verilator", "yosys"],
            prompts=["input_writer"],
        ),
    resources:
        **needs("coverage", gigabytes=8, minutes=180),
    conda:
        TOOLS
    shell:
        job_command("coverage")
