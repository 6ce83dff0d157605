"""The parts that the rules have in common. Each function takes the rule's name."""

import shlex

from a3d.flow.plan import Step

TOOLS = str(ROOT / "envs" / "environment.yaml")
MAPPING = [
    "target.board",
    "technology.liberty",
    "technology.fpga",
    "technology.dont_use",
    "technology.driving_cell",
    "technology.load_ff",
    "technology.register_ns",
    "technology.ram_cycle_ns",
]
"""The settings that an operator's delay and area depend on."""
AGENTS = ["specialist", "verifier"]
"""The prompts of every task that a verifier reviews."""


def depends_on(name, stage=None, **what):
    """Enter a rule in the plans, with the fields of `Step` in `what`, and return its parameter.

    That changes with the rule's code and with all that `what` lists.
    """
    try:
        RUN.declare(name, Step(stage=stage or name, **what))
    except (A3dError, OSError) as error:
        sys.exit(f"a3d: {error}")
    # Compute nodes can seldom reach a model.
    if any(may_call_model(name, plan) and plan.config.jobs.model_on_submit_host for plan in RUN.plans):
        workflow.localrules(name)
    return lambda wildcards: results_of(wildcards).fingerprint(job_of(name, wildcards))


def unseen_changes(name):
    """An input that is there, and is new, only if `Run.has_unseen_change` says so."""

    def files(wildcards):
        workload = results_of(wildcards).plan.name
        changed = RUN.has_unseen_change(workload, job_of(name, wildcards))
        return [RUN.fresh_file(workload)] if changed else []

    return files


def of_any_age(*files):
    """Other rules' outputs as ancient inputs. `ancient` alone would mark them for every rule."""
    return ancient([file[:] for file in files])


def needs(name, gigabytes=4, minutes=60, runs_hls_tool=False):
    """What a rule's jobs ask of a cluster. Each further attempt doubles memory and time."""
    requests = {}
    for plan in RUN.plans:
        backend = plan.backend() if runs_hls_tool else None
        size = backend.job_size if backend and backend.job_size else (gigabytes, minutes)
        requests[plan.name] = {
            "mem_mb": 1000 * size[0],
            "runtime": size[1],
            "licence": int(backend is not None and backend.needs_licence),
            "model": int(may_call_model(name, plan)),
        }

    def amount(resource, growth):
        def of_job(wildcards, attempt):
            plan = results_of(wildcards).plan
            return requests[plan.name][resource] * growth ** (attempt - 1)

        return of_job

    growths = {"mem_mb": 2, "runtime": 2, "licence": 1, "model": 1}
    # Snakemake evaluates these for many waiting jobs each time that it starts one.
    used = [key for key in growths if any(request[key] for request in requests.values())]
    return {resource: amount(resource, growths[resource]) for resource in used}


def all_cores(_wildcards):
    """The threads of a job that can use them all. A description needs no --cores."""
    return 1 if is_describing() else workflow.cores


def python(name):
    """The start of a shell command that runs `scripts/NAME.py`."""
    words = shlex.join([sys.executable, "-P", str(ROOT / "scripts" / f"{name}.py")])
    return words.replace("{", "{{").replace("}", "}}")


def job_command(name, sources="{input:q}"):
    """The shell command of a job that `flow/frame.py` records. `sources` leaves out ancient inputs."""
    return f"A3D_THREADS={{threads}} {python(name)} {{log:q}} {{output:q}} -- {sources} >{{log:q}} 2>&1"


def design_outputs(folder):
    """The files of a design that every workload's back end makes. The Verilog may be edited."""
    first, *others = (plan.backend().design_files for plan in RUN.plans)
    outputs = {}
    for key, name in first.items():
        if all(key in files for files in others):
            path = f"{folder}/{name}"
            outputs[key] = update(path) if name.endswith(".v") else path
    return outputs


def may_call_model(name, plan):
    """Whether a rule's jobs have agents."""
    return plan.uses_agents and bool(plan.steps[name].prompts)


def results_of(wildcards):
    """The results of a job's workload. A build takes the first that shares it."""
    if "workload" in wildcards.keys():
        return RUN[wildcards.workload]
    return next(RUN[plan.name] for plan in RUN.plans if plan.fingerprints["build"] == wildcards.key)


def job_of(name, wildcards):
    """The job of a rule that has these wildcards."""
    return results_of(wildcards).job(name, wildcards.get("kernel", ""), wildcards.get("item", ""))
