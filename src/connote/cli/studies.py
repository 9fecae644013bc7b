"""Commands that run a whole study."""

from pathlib import Path
from typing import Annotated

import connote
from connote.cli.options import Threads, argument, keywords, option
from connote.cli.printing import print_table
from connote.compute.progress import duration

_MOST_ROWS = 40


def _finish(result: "connote.StudyResult") -> None:
    if "evaluation" in result.tables:
        scores = result.tables["evaluation"]
        drawn = scores.merge(result.tables["tests"][["test", "metric"]].astype(object))
        if 0 < len(drawn) <= _MOST_ROWS:
            shown = ["test", *["feature"] * bool(drawn["feature"].notna().any()), "metric", "space"]
            shown += ["method"] * bool({*drawn["method"].dropna()} - {"cosine"})
            print_table(drawn[[*shown, "value", "low", "high", "n"]])
    print(f"Report: {result.report.resolve()}")


def demo(
    output: Annotated[Path, option("The folder to write.", "--output", "-o")] = Path(
        "connote-demo"
    ),
    threads: Threads = None,
) -> None:
    """Run the whole chain on a small real sample. Needs no files and no network."""
    _finish(connote.demo(output, threads=threads))


def run(
    study: Annotated[Path, argument("The study file.", "STUDY.toml")],
    output: Annotated[
        Path | None, option("The folder, and the cache.  [default: STUDY.study]", "--output", "-o")
    ] = None,
    overrides: Annotated[
        list[str] | None,
        option(
            "Change a setting, as in 'spaces.*.seeds=3'. Repeatable.", "--set", metavar="KEY=VALUE"
        ),
    ] = None,
    threads: Threads = None,
    device: Annotated[str | None, option("cpu or cuda, for every space that can use it.")] = None,
    scheduler: Annotated[
        str | None, option("Run the jobs on this Dask scheduler's workers.", metavar="ADDRESS")
    ] = None,
    dry_run: Annotated[
        bool, option("List the jobs, with their time, memory and disk; do none.", "--dry-run")
    ] = False,
) -> None:
    """Run a study file, doing only what is not cached, and write its tables and report."""
    if not dry_run:
        _finish(connote.run(**keywords(locals(), "dry_run")))
        return
    steps = connote.plan(study, output, overrides=overrides or (), device=device)
    print_table(steps)
    print(
        f"\nTo do: {(steps['jobs'] - steps['cached']).sum():,} jobs, about "
        f"{duration(60 * steps['core_minutes'].sum())} of one core, {steps['memory_gb'].max():.1f} "
        f"GB for the largest job, and {steps['disk_gb'].sum():.1f} GB of disk."
    )
