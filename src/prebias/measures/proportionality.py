"""How evenly rows are spread over classes (Schneider et al. 2019, section 2.2)."""

import math
from collections.abc import Sequence
from dataclasses import dataclass

from prebias.errors import InputError


@dataclass(frozen=True)
class Proportionality:
    """For C classes, from even to one-sided: alpha 1/C to 1, entropy ln C to 0, norm 1/√C to 1."""

    alpha: float
    entropy: float
    norm: float


def proportionality(counts: Sequence[float]) -> Proportionality:
    """Alpha diversity Σp², entropy −Σp ln p and the Euclidean norm √Σp² of the class shares.

    >>> proportionality([25, 75]).alpha
    0.625
    """
    if not any(counts) or min(counts) < 0:
        raise InputError("Proportionality needs counts that are not negative, and not all zero.")
    total = sum(counts)
    shares = [count / total for count in counts if count]
    alpha = math.fsum(share * share for share in shares)
    entropy = math.fsum(share * math.log(1 / share) for share in shares)
    return Proportionality(alpha, entropy, math.sqrt(alpha))
