"""The pareto rule."""

from a3d.dse.front import verified_front
from a3d.dse.measurement import FRONT, Front
from a3d.workflow.context import running

with running() as job:
    tried = job.results.measurements(job.slug, job.results.last_round(job.slug))
    dropped = [reason for batch in job.results.batches(job.slug) for reason in batch.dropped.values()]
    designs, technology = verified_front(job.results.point_results(job.slug), tried, dropped), job.technology()
    Front(technology=technology.name, area_unit=technology.area_unit, designs=designs).save(job.out / FRONT)
