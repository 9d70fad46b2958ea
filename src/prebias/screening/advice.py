"""What would help a class that is at risk, for each cause."""

FEW_ROWS, OUTNUMBERED, OVERLAP = "too few rows", "outnumbered", "overlap"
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


def advice_for(cause: str, *, pixels: bool) -> str:
    return _PIXEL_OVERLAP if pixels and cause == OVERLAP else _ADVICE[cause]
