import fcntl
import json
import subprocess
import sys
from pathlib import Path

import pandas as pd
import pytest
from hypothesis import settings
from project import Project

from prebias import cli

settings.register_profile("seeded", derandomize=True, deadline=None, database=None)
settings.load_profile("seeded")

# Bickel, Hammel and O'Connell (1975): men admitted and rejected, then women.
BERKELEY = {
    "A": (512, 313, 89, 19),
    "B": (353, 207, 17, 8),
    "C": (120, 205, 202, 391),
    "D": (138, 279, 131, 244),
    "E": (53, 138, 94, 299),
    "F": (22, 351, 24, 317),
}


@pytest.fixture
def berkeley():
    cells = [(g, d) for g in ("male", "female") for d in ("admitted", "rejected")]
    rows = [(name, *c, n) for name, ns in BERKELEY.items() for c, n in zip(cells, ns, strict=True)]
    return pd.DataFrame(rows, columns=["department", "gender", "decision", "applicants"])


@pytest.fixture
def command(monkeypatch, capsys):
    """Run `prebias` in this process. Returns its exit code, output and error output."""

    def run(*arguments):
        monkeypatch.setattr(sys, "argv", ["prebias", *map(str, arguments)])
        with pytest.raises(SystemExit) as stopped:
            cli.main()
        out, err = capsys.readouterr()
        return stopped.value.code, json.loads(out) if out and "--json" in arguments else out, err

    return run


@pytest.fixture
def capped():
    """Run Python code in a new process that may hold 1 GB of data. Returns its error output."""

    def run(code):
        cap = "import resource; resource.setrlimit(resource.RLIMIT_DATA, (2**30, 2**30))\n"
        process = subprocess.run(
            [sys.executable, "-c", cap + code], capture_output=True, text=True, timeout=60
        )
        return process.stderr

    return run


@pytest.fixture(scope="session")
def finished(tmp_path_factory, worker_id):
    """A small project that has run to the end, unbroken. The workers share it."""
    own = tmp_path_factory.getbasetemp()
    record = (own if worker_id == "master" else own.parent) / "finished.txt"
    with record.open("a", encoding="utf-8") as file:
        fcntl.flock(file, fcntl.LOCK_EX)
        if not record.stat().st_size:
            project = Project.create(tmp_path_factory.mktemp("finished"))
            project.run()
            file.write(str(project.folder))
    return Project(Path(record.read_text("utf-8")))


@pytest.fixture
def project(finished, tmp_path):
    """A copy to change. Copying keeps the files' times."""
    return finished.copy(tmp_path)
