"""The area under the ROC curve, for rows that have weights."""

import numpy as np


def auc(scores: np.ndarray, is_member: np.ndarray, weights: np.ndarray) -> float:
    """The chance that a member scores above another row, with a tie as half.

    >>> auc(np.array([1, 2, 2, 3]), np.array([False, False, True, True]), np.ones(4))
    0.875
    """
    places = np.unique(scores, return_inverse=True)[1]
    members, others = (np.bincount(places, weights * side) for side in (is_member, ~is_member))
    return float(members @ (others.cumsum() - others / 2) / members.sum() / others.sum())
