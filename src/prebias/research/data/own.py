"""A user's own dataset."""

from prebias.data.labelled import as_dataset

__all__ = ["as_dataset"]
