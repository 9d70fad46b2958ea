"""Stop at once on a Python or a machine for which `requirements.lock` has no wheels."""

import platform
import sys
from pathlib import Path

WANTED = (Path(__file__).parents[1] / ".python-version").read_text().strip()
MACHINES = (("Linux", "x86_64"), ("Linux", "aarch64"), ("Darwin", "arm64"))


def fault(version: str, system: str, machine: str) -> str:
    if (system, machine) not in MACHINES:
        return (
            f"The pipeline cannot run on {system} on {machine}. It needs Linux on x86-64 or Arm "
            "(on Windows, through WSL), or a Mac with Apple silicon and a Python built for it: "
            "TensorFlow has no build for Intel Macs. `pip install .` gives `prebias audit` and "
            "`prebias screen`, which do not need TensorFlow."
        )
    if version != WANTED:
        return (
            f"The pipeline needs Python {WANTED}, the newest that TensorFlow has a build for, and "
            f"this is {version}. Name another, as in `make PYTHON=/opt/bin/python{WANTED} demo`, "
            "or run `conda env create -f environment.yml`."
        )
    return ""


if __name__ == "__main__":
    found = f"{sys.version_info.major}.{sys.version_info.minor}"
    sys.exit(fault(found, platform.system(), platform.machine()) or 0)
