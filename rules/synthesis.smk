"""Makes the first hardware, with no directives."""

from a3d.backends.settings import HlsSettings

HLS_TOOL = [f"hls.{key}" for key in HlsSettings.model_fields if key not in ("cosimulate", "seconds")]


rule baseline:
    """Analyse the kernel, and make its baseline design."""
    input:
        rules.numerics.output,
        unseen_changes("baseline"),
    output:
        loops="{workload}/kernels/{kernel}/baseline/analysis/analysis.json",
        ir="{workload}/kernels/{kernel}/baseline/analysis/kernel.json",
        **design_outputs("{workload}/kernels/{kernel}/baseline"),
    log:
        "{workload}/kernels/{kernel}/baseline.log",
    params:
        depends_on(
            "baseline",
            stage="synthesis",
            settings=[*MAPPING, *HLS_TOOL],
            production=True,
            tools=["clang++", "yosys"],
            backend=True,
            prompts=[*AGENTS, "synthesiser", "arbiter"],
        ),
    resources:
        **needs("baseline", runs_hls_tool=True),
    conda:
        TOOLS
    shell:
        job_command("baseline")


rule synthesis:
    """Simulate the baseline design on the recorded calls."""
    input:
        rules.baseline.output,
        unseen_changes("synthesis"),
    output:
        cycles="{workload}/kernels/{kernel}/synthesis/cosimulation.json",
    log:
        "{workload}/kernels/{kernel}/synthesis.log",
    params:
        depends_on("synthesis", settings=["hls.cosimulate"], tools=["verilator"], backend=True),
    resources:
        **needs("synthesis", minutes=180, runs_hls_tool=True),
    conda:
        TOOLS
    shell:
        job_command("synthesis")
