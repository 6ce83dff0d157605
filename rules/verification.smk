"""The two stages that run only when asked for."""


rule refmodel:
    """Write a specification and a SystemC model of each design on the front, and co-simulate it with the Verilog."""
    input:
        rules.pareto.output,
    output:
        "{workload}/kernels/{kernel}/refmodel/job.passed",
    log:
        "{workload}/kernels/{kernel}/refmodel.log",
    params:
        fingerprint("refmodel"),
    resources:
        **needs("refmodel"),
    conda:
        TOOLS
    shell:
        job_command("refmodel")


rule coverage:
    """Test the fastest design on generated calls, and measure what they cover and which faults they catch."""
    input:
        rules.pareto.output,
        prompts("coverage"),
    output:
        "{workload}/kernels/{kernel}/coverage/job.passed",
    log:
        "{workload}/kernels/{kernel}/coverage.log",
    params:
        fingerprint("coverage"),
    resources:
        **needs("coverage"),
    conda:
        TOOLS
    shell:
        job_command("coverage")
