"""Stop at once on a Python or a machine for which `requirements.lock` has no wheels."""

import platform
import sys

OLDEST, NEWEST = (3, 11), (3, 14)
MACHINES = (("Linux", "x86_64"), ("Linux", "aarch64"), ("Darwin", "arm64"))


def fault(version: tuple, system: str, machine: str) -> str:
    if (system, machine) not in MACHINES:
        return (
            f"The pipeline cannot run on {system} on {machine}. It needs Linux on x86-64 or Arm "
            "(on Windows, through WSL), or a Mac with Apple silicon and a Python built for it: "
            "TensorFlow has no build for Intel Macs. `pip install .` gives `prebias audit` and "
            "`prebias screen`, which do not need TensorFlow."
        )
    if not OLDEST <= version <= NEWEST:
        oldest, newest, found = (".".join(map(str, each)) for each in (OLDEST, NEWEST, version))
        return (
            f"The pipeline needs Python {oldest} to {newest}, and this is {found}. Name another, "
            "as in `make PYTHON=python3.12 demo`, or run `conda env create -f environment.yml`."
        )
    return ""


if __name__ == "__main__":
    sys.exit(fault(sys.version_info[:2], platform.system(), platform.machine()) or 0)
