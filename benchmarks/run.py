"""Time every feature through every interface, and print a Markdown table.

python benchmarks/run.py [SUITE ...]. Run nothing else meanwhile.
"""

import os
import sys
import tempfile
from pathlib import Path

import audits
import formats
import measures
import pipeline
import screens

SUITES = {
    suite.__name__: suite
    for suite in (
        pipeline.training,
        pipeline.demo,
        pipeline.models,
        measures.kardis,
        measures.silhouette,
        audits.audit,
        audits.designs,
        audits.results,
        formats.reading,
        screens.screen,
        screens.tables,
        screens.groups,
        screens.awkward,
        screens.embed,
        screens.scaling,
    )
}


def _seconds(time):
    if time is None:
        return ""
    return (
        f"{time.seconds * 1000:.0f} ms"
        if time.seconds < 0.1
        else f"{time.seconds:,.{2 if time.seconds < 10 else 0}f} s"
    )


def main(names):
    if unknown := set(names) - set(SUITES):
        sys.exit(f"Unknown suites: {', '.join(unknown)}. Choose from {', '.join(SUITES)}.")
    mirror = os.environ.get("PREBIAS_MIRROR")
    if mirror and "://" not in mirror:
        mirror = str(Path(mirror).resolve())
    print("| Feature | Through | Input | Time | Peak memory | Baseline | Its time | Ratio | Note |")
    print("|---|---|---|--:|--:|---|--:|--:|---|")
    for name in names or SUITES:
        with tempfile.TemporaryDirectory() as folder:
            for row in SUITES[name](Path(folder), mirror):
                memory = f"{row.ours.megabytes:,.0f} MB" if row.ours.megabytes else ""
                ratio = f"{row.theirs.seconds / row.ours.seconds:.1f}×" if row.theirs else ""
                cells = [row.feature, row.interface, row.input, _seconds(row.ours), memory]
                cells += [row.baseline, _seconds(row.theirs), ratio, row.note]
                print(f"| {' | '.join(cells)} |", flush=True)


if __name__ == "__main__":
    main(sys.argv[1:])
