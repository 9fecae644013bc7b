"""Commands that run a whole study."""

import click

import connote
from connote.cli.command import Call, command
from connote.cli.printing import print_table
from connote.compute.progress import duration

_MOST_ROWS = 40
_DRY_RUN = click.Option(
    ["--dry-run"], is_flag=True, help="List the jobs, with their time, memory and disk; do none."
)


def _print_result(result: "connote.StudyResult") -> None:
    """The headline scores, if they are few, and where the report is."""
    if "evaluation" in result.tables:
        scores = result.tables["evaluation"]
        drawn = scores.merge(result.tables["tests"][["test", "metric"]].astype(object))
        if 0 < len(drawn) <= _MOST_ROWS:
            feature = ["feature"] if drawn["feature"].notna().any() else []
            method = ["method"] if {*drawn["method"].dropna()} - {"cosine", "matrix"} else []
            shown = ["test", *feature, "metric", "space", *method, "value", "low", "high", "n"]
            print_table(drawn[shown])
    print(f"Report: {result.report.resolve()}")


@command()
def demo(call: Call) -> None:
    """Run the whole chain on a small real sample, with no files and no network."""
    _print_result(call())


@command("study", extras=[_DRY_RUN])
def run(call: Call) -> None:
    """Run a study file, and write its tables and report."""
    if not call.extras["dry_run"]:
        _print_result(call())
        return
    steps = connote.plan(
        **{name: v for name, v in call.options.items() if name not in ("threads", "scheduler")}
    )
    print_table(steps)
    print(
        f"\nTo do: {(steps['jobs'] - steps['cached']).sum():,} jobs, about "
        f"{duration(60 * steps['core_minutes'].sum())} of one core, {steps['memory_gb'].max():.1f} "
        f"GB for the largest job, and {steps['disk_gb'].sum():.1f} GB of disk."
    )


COMMANDS = (demo, run)
