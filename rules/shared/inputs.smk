"""The functions that give single rules their inputs and parameters."""


def built(wildcards):
    """The build of a job's workload."""
    return outputs_of("build", key=RUN[wildcards.workload].plan.fingerprints["build"])


def analyst_prompts(wildcards):
    """The prompts of the agent that finds a missing `build` or `run` line."""
    plan = results_of(wildcards).plan
    prompts = plan.steps["build"].prompts if RUN.derives_commands(plan.name) else []
    return [(ROOT / "prompts" / f"{name}.md").read_text(encoding="utf-8") for name in prompts]


def all_formats(wildcards):
    """The formats of every kernel."""
    kernels = kernels_of(wildcards.workload)
    return outputs_of("numerics", workload=wildcards.workload, kernel=kernels)


def card_inputs(wildcards):
    """Every kernel's front, and the checks that could still find a design or a format wrong."""
    workload = wildcards.workload
    stages = [stage for stage in ("pareto", "coverage") if RUN[workload].plan.wants(stage)]
    kernels = card_kernels(workload)
    groups = [outputs_of(stage, workload=workload, kernel=kernels) for stage in stages]
    return [file for group in [*groups, *check_products(workload)] for file in group]


def reported(wildcards):
    """All that the run has made, or the checkpoints that it still waits for."""
    files, awaited = known_products(wildcards.workload)
    return awaited or files


def index_key(wildcards):
    """A hash of the build, and of all else that the indexes depend on."""
    from a3d.agents.retrieval.stage import search_key  # It is slow to import, and seldom needed.

    plan = RUN[wildcards.workload].plan
    return plan.fingerprints["build"] + search_key(plan.config.retrieval)
