"""`make resume`: unlock the folder, and run Snakemake as it was last started here.

The first argument is the number of cores, where `all` keeps the last run's. The others are added
to the last run's own, unless it had them.
"""

import json
import shlex
import subprocess
import sys
from pathlib import Path

RECORD = Path("work/last-run.json")
SNAKEMAKE = [sys.executable, "-m", "snakemake"]
START_OVER = ("--forceall", "-F")


def resume(cores: str, *given: str) -> int | str:
    if not RECORD.exists():
        subprocess.call([*SNAKEMAKE, *given, "--unlock"])
        return "No run has started a job here, so there is none to resume. Start it again."
    last = json.loads(RECORD.read_text("utf-8"))
    words = [word for word in last if word not in START_OVER]
    if not set(given) <= set(last):
        words += ["--rerun-incomplete", *given]  # An option first, to end the last one's values.
    if cores != "all":
        words += ["--cores", cores]
    print(f"Resuming: snakemake {shlex.join(words)}", flush=True)
    command = [*SNAKEMAKE, *words, "--rerun-incomplete"]
    return subprocess.call([*command, "--unlock"]) or subprocess.call(command)


if __name__ == "__main__":
    sys.exit(resume(*sys.argv[1:]))
