"""Classes at risk in a labelled dataset."""
