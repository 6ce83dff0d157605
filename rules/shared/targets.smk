"""Lists the products of a run, as far as the checkpoints that have ended reveal them.

`rule all` asks for every product, since Snakemake makes a deleted file again only if it is asked
for. It also waits for each checkpoint in turn, because Snakemake can overlook one that ended in an
earlier run if another rule is the first to ask.
"""

from a3d.flow.stages import CARD_STAGES, KERNEL_STAGES, STAGES, TRIAL
from snakemake.exceptions import IncompleteCheckpointException

PRODUCTS = {"dse_point": batch_products, "pareto": front_products}
"""For a stage with checkpoints of its own, the function that yields a kernel's products."""


def is_describing():
    """Whether Snakemake only lists or draws the jobs, as for --summary and --rulegraph."""
    return workflow.execution_settings is None


def has_ended(checkpoint, **wildcards):
    """Put off the input function until a checkpoint has ended.

    A description does not wait. It gets False, and goes on with a stand-in such as `KERNEL`.
    """
    if is_describing():
        results = RUN[wildcards["workload"]]
        job = results.job(checkpoint, wildcards.get("kernel", ""), wildcards.get("item", ""))
        return results.up_to_date(job)
    getattr(checkpoints, checkpoint).get(**wildcards)
    return True


def outputs_of(name, **wildcards):
    """A rule's outputs. A wildcard may have a list of values."""
    return expand(getattr(rules, name).output, **wildcards)


def kernels_of(workload):
    """The slugs of the kernels as they are chosen so far."""
    if not has_ended("profile", workload=workload):
        return ["KERNEL"]
    RUN.share_build(workload)
    return [kernel.slug for kernel in RUN[workload].kernels()]


def has_stopped(workload, kernel):
    """Whether a kernel has been refused, or has failed, in its trial."""
    last = RUN[workload].trial(kernel)[-1]
    return last.refused or last.failed


def stages_of(workload, kernel):
    """The stages that a kernel is to pass. An edit to the last one's product is checked by the next."""
    results = RUN[workload]
    stages = [stage for stage in KERNEL_STAGES if results.plan.wants(stage)]
    last = results.plan.until
    if last in (*TRIAL, "numerics") and results.job(last, kernel).edits():
        stages.append(STAGES[STAGES.index(last) + 1])
    return stages


def trial_products(workload, kernel):
    """Yield the products of a candidate's stages from deps to prepare, until one does not pass."""
    for stage in stages_of(workload, kernel):
        if stage not in TRIAL:
            return
        yield outputs_of(stage, workload=workload, kernel=kernel)
        if has_ended(stage, workload=workload, kernel=kernel):
            if RUN[workload].job(stage, kernel).record().status != "passed":
                return


def later_products(workload, kernel):
    """Yield the products of the stages that follow a trial."""
    steps = RUN[workload].plan.steps
    for stage in () if has_stopped(workload, kernel) else stages_of(workload, kernel):
        if stage in PRODUCTS:
            yield from PRODUCTS[stage](workload, kernel)
        elif stage not in TRIAL:
            others = [name for name, step in steps.items() if step.stage == stage and step.per_kernel]
            for name in others or [stage]:
                yield outputs_of(name, workload=workload, kernel=kernel)


def check_products(workload):
    """Yield the product of the check of all kernels together, if the run needs one."""
    results, kernels = RUN[workload], kernels_of(workload)
    if kernels == ["KERNEL"] or not results.plan.wants("numerics"):
        return
    if any(has_stopped(workload, kernel) for kernel in kernels):
        return
    # A lone kernel's numerics job checks the whole application by itself.
    if len(kernels) == 1 and results.must_choose_formats_anew(kernels[0]):
        return
    if results.needs_application_check():
        yield outputs_of("application_check", workload=workload)


def card_kernels(workload):
    """The slugs of the kernels that go onto the card."""
    kernels = kernels_of(workload)
    return [kernel for kernel in kernels if kernel == "KERNEL" or not has_stopped(workload, kernel)]


def card_products(workload):
    """The products of the stages for the whole card."""
    stages = [stage for stage in CARD_STAGES if RUN[workload].plan.wants(stage)]
    if not stages or not card_kernels(workload):
        return []
    return [file for stage in stages for file in outputs_of(stage, workload=workload)]


def gather(generators):
    """The files that some generators yield, and the checkpoints at which they had to stop.

    Were the exception left to Snakemake, the first kernel to wait would hold up the others.
    """
    files, awaited = [], []
    for generator in generators:
        try:
            for group in generator:
                files += group
        except IncompleteCheckpointException as pending:
            awaited.append(pending.targetfile)
    return files, awaited


def known_products(workload):
    """A workload's products, and the checkpoints that will reveal more."""
    plan = RUN[workload].plan
    files = outputs_of("build", key=plan.fingerprints["build"])
    if not plan.wants("profile"):
        return files, []
    files += outputs_of("profile", workload=workload)
    try:
        kernels = kernels_of(workload)
    except IncompleteCheckpointException as pending:
        return files, [pending.targetfile]

    # Any trial may change which candidates are the kernels, so all end before a later stage starts.
    tried, awaited = gather(trial_products(workload, kernel) for kernel in kernels)
    if awaited:
        return files + tried, awaited
    generators = [later_products(workload, kernel) for kernel in kernels]
    later, awaited = gather([*generators, check_products(workload)])
    card = [] if awaited else card_products(workload)
    return files + tried + later + card, awaited


def all_products(_wildcards):
    """The input of `rule all`."""
    stop_after(workflow.dag.untilrules)
    wanted = []
    for workload in RUN.workloads:
        files, awaited = known_products(workload)
        wanted += awaited or outputs_of("report", workload=workload)
        if not is_describing():  # A second edge from every rule would only clutter a drawing.
            wanted += [file for file in files if file not in awaited]
    return wanted


def stop_after(until):
    """Take over the stages among Snakemake's `--until` rules, as it cannot see past a checkpoint."""
    stages = [stage for stage in STAGES if stage in until]
    for plan in RUN.plans if stages else ():
        plan.until = stages[-1]
    until.difference_update(stages)
