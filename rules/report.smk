"""The last rule of every run."""


rule report:
    """Write the summary, the tables and the report."""
    input:
        last_jobs,
    output:
        touch(f"{{workload}}/{REPORTED}"),
        f"{{workload}}/{SUMMARY}",
        report(f"{{workload}}/{PARETO}", category="{workload}"),
        report(f"{{workload}}/{PAGE}", category="{workload}"),
    log:
        "{workload}/report.log",
    params:
        lambda wildcards: RUN.report_fingerprint(wildcards.workload),
    conda:
        TOOLS
    shell:
        script_command("report", "./{wildcards.workload:q} 2>&1 | tee {log:q} >&2")
