"""The two stages that run only when asked for."""


rule refmodel:
    """Write a specification and a SystemC model of each design on the front, and co-simulate it with the Verilog."""
    input:
        rules.pareto.output,
    output:
        KERNEL + "refmodel/job.passed",
    log:
        KERNEL + "refmodel.log",
    params:
        fingerprint("refmodel"),
    resources:
        **needs("refmodel"),
    shell:
        JOB


rule coverage:
    """Test the fastest design on generated calls, and measure what they cover and which faults they catch."""
    input:
        rules.pareto.output,
        prompts("coverage"),
    output:
        KERNEL + "coverage/job.passed",
    log:
        KERNEL + "coverage.log",
    params:
        fingerprint("coverage"),
    resources:
        **needs("coverage"),
    shell:
        JOB
