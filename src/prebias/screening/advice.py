"""What would help a class that is at risk or a group that is flagged, for each cause."""

FEW_ROWS, OUTNUMBERED, OVERLAP = "too few rows", "outnumbered", "overlap"
BASE_RATE, WEAK_FEATURES = "base rate", "weaker features"
_WEIGHTING = "Weighting classes equally lifts a small class's recall, at some cost to the others'."
_ADVICE = {
    FEW_ROWS: f"Collect more rows. {_WEIGHTING}",
    OUTNUMBERED: f"There are many rows, but far more in the classes that compete. {_WEIGHTING}",
    OVERLAP: (
        "More rows of the same kind will help less. Check the labels of the classes that are "
        "confused, and add features that tell them apart."
    ),
}
_PIXEL_OVERLAP = (
    "Raw pixels confuse classes that a person or a pretrained model may tell apart with ease. "
    "Screen pretrained features before you change the data."
)
_GROUP_ADVICE = {
    BASE_RATE: (
        "The class is rarer in the group, so a model asks for more evidence before it believes it. "
        "Check whether the labels are fair. Weights can close such a gap."
    ),
    FEW_ROWS: (
        "A model sees too little of the group to learn what is different about it. Collect more of "
        "its rows."
    ),
    WEAK_FEATURES: (
        "The features tell the classes apart less well in the group. Check how its features and "
        "labels were recorded, and add features that work for it. Weights only trade one kind of "
        "error for the other."
    ),
}


def advice_for_group(cause: str) -> str:
    return _GROUP_ADVICE[cause]


def advice_for(cause: str, *, pixels: bool) -> str:
    return _PIXEL_OVERLAP if pixels and cause == OVERLAP else _ADVICE[cause]
