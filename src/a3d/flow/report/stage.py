"""The report stage."""

from dataclasses import replace

from a3d.flow.config.schemas import require_published_schema
from a3d.flow.report import collect, html, spending, tables
from a3d.flow.report.gains import gains_of
from a3d.flow.report.summary import Summary
from a3d.flow.results import PAGE, PARETO, PLOT, POINTS, SUMMARY, Results


def run(results: Results) -> Summary:
    """Write the report for whatever has run so far."""
    states, folder = results.states(), results.folder
    summary = collect.summarise(results, states)
    explored = []
    for kernel in summary.kernels:
        own = [state for state in states if state.job.folder.is_relative_to(folder / kernel.folder)]
        found = tables.Explored(
            kernel, collect.estimates(own), collect.measurements(own), collect.skipped(own)
        )
        if summary.outlook and (board := results.plan.board()):
            found = replace(found, gains=gains_of(kernel, found.figures(), summary.outlook, board))
        explored.append(found)
    others = results.selection().passed_over if summary.passed_over else []
    spending.write_ledger(
        results, states + [state for each in others for state in results.trial(each.slug)], summary
    )
    require_published_schema("summary", summary)
    summary.save(folder / SUMMARY)
    tables.write_pareto(summary.kernels, folder / PARETO)
    tables.write_points(explored, folder / POINTS)
    html.write_page(results, summary, explored, folder / PAGE)
    (folder / PLOT).unlink(missing_ok=True)
    if finished := [each for each in explored if each.kernel.pareto]:
        from a3d.flow.report.plot import write_plot  # Importing matplotlib takes a second.

        write_plot(finished, folder / PLOT)
    return summary
