"""A small copy of the checkout, on which tests run the real Snakemake."""

import os
import re
import shutil
import signal
import subprocess
import sys
import time
from collections import Counter
from contextlib import contextmanager

import numpy as np
import pandas as pd
import yaml
from support import ROOT

from prebias.research.pipeline.fingerprints import slug

DATASET = "my/data 'set' \"$(touch pwned)\" {x};"
CLASSES = ["a/b", "=1+1", "$x_1$", "<b>'; `touch pwned`"]
MAKE = ("make", "-o", ".venv/ready", "CORES=2")
MODELS = f"results/study/{slug(DATASET)}/models.csv"


class Project:
    def __init__(self, folder):
        self.folder = folder
        self.snakemake = [folder / ".venv/bin/python", "-m", "snakemake"]

    @classmethod
    def create(cls, parent):
        project = cls(parent / "café au lait")
        for part in ("config", "profiles", "src", "workflow"):
            shutil.copytree(ROOT / part, project.folder / part)
        for part in (
            "Snakefile",
            "Makefile",
            "pyproject.toml",
            "requirements.lock",
            ".python-version",
        ):
            shutil.copy2(ROOT / part, project.folder)
        (project.folder / ".venv").symlink_to(sys.prefix)
        rng = np.random.default_rng(0)
        labels = rng.integers(len(CLASSES), size=600)
        table = pd.DataFrame(rng.normal(labels[:, None] / 2, size=(600, 3)), columns=list("xyz"))
        table = table.assign(label=np.take(CLASSES, labels), side=rng.choice(["l", "r"], 600))
        table.to_csv(project.folder / "my {table}.csv", index=False)
        project.use_default_config()
        with project.config() as config:
            config["datasets"][DATASET] = {"file": "my {table}.csv", "label": "label"}
            config["study"] |= {"datasets": [DATASET], "splits": ["50/50", "30/70"], "repeats": 2}
            config["study"]["model"] |= {"hidden_units": 16, "learning_rate": 0.02}
            config["cases"] = {
                "own": {"categories": ["y", "n"], "counts": [5, 50], "weights": [1, 1]}
            }
            config["audit"] |= {"cases": ["own"], "simulation": {"draws": 5, "seed": 0}}
            config["audit"]["tables"] = {
                DATASET: {"file": "my {table}.csv", "outcome": "side", "group": "label"}
            }
        return project

    def use_default_config(self):
        """The real config, but with no address to download from."""
        shutil.copy(ROOT / "config/config.yaml", self.folder / "config")
        with self.config() as config:
            for source in config["sources"].values():
                source["addresses"] = []

    def copy(self, parent):
        return Project(shutil.copytree(self.folder, parent / self.folder.name, symlinks=True))

    @contextmanager
    def config(self):
        path = self.folder / "config/config.yaml"
        yield (config := yaml.safe_load(path.read_text()))
        path.write_text(yaml.safe_dump(config, sort_keys=False))

    def _start(self, *command):
        environment = os.environ | {"PYTHONPATH": str(self.folder / "src"), "PREBIAS_MIRROR": ""}
        environment |= {"MAKEFLAGS": "", "ARGS": ""}  # Those of `make test` are for pytest.
        with (self.folder / "output.txt").open("w") as output:
            return subprocess.Popen(
                command,
                cwd=self.folder,
                env=environment,
                stdout=output,
                stderr=output,
                start_new_session=True,
            )

    @property
    def output(self):
        return (self.folder / "output.txt").read_text()

    def _finish(self, process, fails):
        assert bool(process.wait(300)) == fails, self.output
        return Counter(re.findall(r"(?m)^(?:local)?rule (\w+):", self.output))

    def run(self, *arguments, fails=False):
        """Run Snakemake, and count the jobs of each rule."""
        return self._finish(self._start(*self.snakemake, "-c2", *arguments), fails)

    def make(self, target, *arguments, fails=False):
        """Run a target of the Makefile in the tests' own environment."""
        return self._finish(self._start(*MAKE, target, *arguments), fails)

    @contextmanager
    def running(self, until, *command):
        """Start a run, on one core by default. Yields its process as soon as `until()` is true."""
        process = self._start(*(command or (*self.snakemake, "-c1")))
        deadline = time.monotonic() + 200
        while not until():
            assert process.poll() is None and time.monotonic() < deadline, self.output
            time.sleep(0.005)
        try:
            yield process
        finally:
            if process.poll() is None:
                os.killpg(process.pid, signal.SIGKILL)
            process.wait()

    def kill(self, when, *command):
        """Start a run, and kill it with all its jobs as soon as `when()` is true."""
        with self.running(when, *command):
            pass

    def files(self):
        """Everything that the pipeline might write, with its time and size."""
        paths = [*self.folder.glob("results/**/*"), *self.folder.glob("work/**/*")]
        return {path: (path.stat().st_mtime_ns, path.stat().st_size) for path in paths}

    def remove(self, *parts):
        for part in parts:
            shutil.rmtree(self.folder / part)

    def tables(self):
        return {
            str(p.relative_to(self.folder)): p.read_text()
            for p in self.folder.glob("results/**/*.csv")
        }
