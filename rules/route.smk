"""Takes the system to a bitstream. It runs only for a target that open tools can route."""


rule route:
    """Synthesise the accelerator inside a LiteX system, place and route it, and pack it."""
    input:
        rules.system.output,
        unseen_changes("route"),
    output:
        routing="{workload}/route/route.json",
        bitstream="{workload}/route/accelerator.bit",
    log:
        "{workload}/route.log",
    params:
        depends_on("route", per_kernel=False, tools=["clang++", "yosys"]),
    resources:
        **needs("route", gigabytes=8, minutes=180),
    conda:
        TOOLS
    shell:
        job_command("route")
