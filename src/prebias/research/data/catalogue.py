"""Turn an entry of the config's `datasets` into a dataset."""

from collections.abc import Mapping
from typing import Any

from prebias.research.data.datasets import Dataset, digits, from_idx
from prebias.research.data.fetch import verify

TEST_SHARE = 0.2


def prepare(entry: Mapping[str, Any]) -> Dataset:
    """Load an entry, which also holds its downloads' `hashes` and the test split's `seed`."""
    files = {path.name: path for path in map(verify, entry["hashes"], entry["hashes"].values())}
    share = entry.get("test_share", TEST_SHARE)
    if "bundled" in entry:
        data = digits(share, entry["seed"])
    elif "file" in entry:
        from prebias.research.data.own import as_dataset

        own = {
            key: files.get(entry[key], entry[key]) for key in ("file", "test_file") if key in entry
        }
        data = as_dataset({**entry, **own}, share)
    else:
        data = from_idx(files)
    if "classes" in entry:
        data = data.pick([str(name) for name in entry["classes"]])
    data.check()
    return data
