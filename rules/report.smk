"""The run's targets."""

from a3d.report.stage import PARETO, SUMMARY


def last_jobs(wildcards):
    """The stamps after which a workload's report is written."""
    results = RUN[wildcards.workload]
    if results.plan.until in ("build", "profile"):
        return str(results.job(results.plan.until).stamp)
    wait_for(wildcards.workload, "profile")
    RUN.share_build(wildcards.workload)
    for job in RUN.undecided(wildcards.workload):
        getattr(checkpoints, job.step).get(workload=wildcards.workload, kernel=job.kernel)
    return [str(results.job("profile").stamp), *RUN.last_jobs(wildcards.workload)]


def targets(_wildcards):
    """Each workload's report, and any job on the way to it that has yet to pass."""
    RUN.stop_after(workflow.dag.untilrules)
    reports = [f"{name}/{file}" for name in RUN.workloads for file in (REPORTED, SUMMARY, PARETO)]
    return reports + [stamp for name in RUN.workloads for stamp in RUN.unfinished(name)]


rule report:
    """Write the summary, the tables and the plot."""
    input:
        last_jobs,
    output:
        touch("{workload}/" + REPORTED),
        "{workload}/" + SUMMARY,
        "{workload}/" + PARETO,
    params:
        lambda wildcards: RUN.report_fingerprint(wildcards.workload),
    shell:
        "{PYTHON} {SCRIPTS:q}/report.py ./{wildcards.workload:q}"
