"""Time commands and calls."""

import os
import subprocess
import sys
import tempfile
import time
from dataclasses import dataclass
from pathlib import Path

ROOT = Path(__file__).parents[1].resolve()
PREBIAS = [sys.executable, "-m", "prebias"]
STOCK = [sys.executable, ROOT / "benchmarks/stock.py"]

# A child's peak memory starts at its parent's, so a small go-between measures it.
_WATCH = (
    "import resource, subprocess, sys; code = subprocess.call(sys.argv[1:]); "
    "print(resource.getrusage(resource.RUSAGE_CHILDREN).ru_maxrss); sys.exit(code)"
)
_KILOBYTE = 1024 if sys.platform == "darwin" else 1


@dataclass
class Time:
    """`megabytes` is the peak of the largest single process."""

    seconds: float
    megabytes: float | None = None
    output: str = ""


@dataclass
class Row:
    feature: str
    interface: str
    input: str
    ours: Time
    baseline: str = ""
    theirs: Time | None = None
    note: str = ""


def flags(options):
    """The library's arguments as the command's options."""
    lists = {name: value if isinstance(value, list) else [value] for name, value in options.items()}
    return [f"--{name.replace('_', '-')}={each}" for name in lists for each in lists[name]]


def command(*arguments, cwd=None, repeats=1):
    """The median of `repeats` runs, start-up included."""
    times = []
    for _ in range(repeats):
        with tempfile.TemporaryFile("w+") as output:
            start = time.perf_counter()
            process = subprocess.run(
                [sys.executable, "-S", "-c", _WATCH, *map(os.fspath, arguments)],
                cwd=cwd,
                stdout=output,
                stderr=subprocess.PIPE,
                text=True,
            )
            seconds = time.perf_counter() - start
            if process.returncode:
                raise RuntimeError(process.stderr[-3000:])
            output.seek(0)
            printed, _, peak = output.read().rstrip().rpartition("\n")
        times.append(Time(seconds, int(peak) / _KILOBYTE / 1024, printed))
    return sorted(times, key=lambda each: each.seconds)[repeats // 2]


def call(function, repeats=1):
    """The median of `repeats` calls. With more than one, a first call warms up."""
    seconds = []
    for _ in range(repeats + (repeats > 1)):
        start = time.perf_counter()
        function()
        seconds.append(time.perf_counter() - start)
    return Time(sorted(seconds[-repeats:])[repeats // 2])
