"""A table of people in two groups, whose best possible model is known."""

import numpy as np
import pandas as pd


def people(rows=4000, share=0.3, lower=0.3, seed=0):
    """`x` tells the classes apart alike in both groups, but "yes" is rarer in group b."""
    rng = np.random.default_rng(seed)
    is_b = rng.random(rows) < share
    is_yes = rng.random(rows) < 0.5 - lower * is_b
    x, z = rng.normal(size=(2, rows))
    columns = {"x": x + 1.5 * is_yes - 0.75, "z": z, "g": np.where(is_b, "b", "a")}
    return pd.DataFrame(columns | {"y": np.where(is_yes, "yes", "no")})


def cell(result, group, label="yes"):
    return next(each for each in result.groups if (each.group, each.label) == (group, label))
