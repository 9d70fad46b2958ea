"""The usual ways to do what prebias does. Each is a command: python stock.py NAME ARGUMENTS."""

import sys


def _model(kind, data_shape, steps_per_execution=1):
    import keras

    layers = keras.layers
    hidden = {
        "network": [layers.Flatten(), layers.Dense(512, "relu"), layers.Dropout(0.2)],
        "linear": [layers.Flatten()],
        "convolutional": [
            layers.Reshape((28, 28, 1)),
            layers.Conv2D(8, 4, 2, activation="relu"),
            layers.Conv2D(16, 3, 2, activation="relu"),
            layers.Flatten(),
        ],
    }
    model = keras.Sequential([keras.Input(data_shape), *hidden[kind], layers.Dense(10, "softmax")])
    model.compile(
        "adam", "sparse_categorical_crossentropy", steps_per_execution=steps_per_execution
    )
    return model


def _fit(model, features, labels):
    import keras

    stop = keras.callbacks.EarlyStopping(monitor="loss", patience=0)
    return len(model.fit(features, labels, epochs=20, callbacks=[stop], verbose=0).epoch)


def study(way, kind, name, dataset, models, count, part):
    """Train `count` of a run's models with model.fit, on the same rows, and print their steps.

    `tuned` has one thread, a whole epoch per call, and one model that is traced once and reset.
    """
    import keras
    import numpy as np
    import tensorflow as tf

    from prebias.files import read_csv
    from prebias.research.data.datasets import Dataset
    from prebias.research.study.design import ClassSet, draw_trial

    if way == "tuned":
        tf.config.threading.set_intra_op_parallelism_threads(1)
        tf.config.threading.set_inter_op_parallelism_threads(1)
    data, rows = Dataset.load(dataset), read_csv(models).sample(frac=1, random_state=0)
    settings = {"name": name, "seed": 0, "minority": "alternate", "training_size": "fixed"}
    model, steps = None, 0
    for row in rows[int(part) :: 2][: int(count)].itertuples():
        pair = data.classes.index(row.class_a), data.classes.index(row.class_b)
        trial = draw_trial(data, row.split, ClassSet(row.set, pair), row.repeat, settings)
        per_epoch = -(-len(trial.train) // 32)
        if way == "stock" or model is None:
            model = _model(kind, data.train.shape[1:], per_epoch if way == "tuned" else 1)
        else:
            for variable in model.weights:
                start = "glorot_uniform" if variable.ndim > 1 else "zeros"
                variable.assign(keras.initializers.get(start)(variable.shape))
            for variable in model.optimizer.variables:
                if "learning_rate" not in variable.name:
                    variable.assign(np.zeros(variable.shape))
        steps += per_epoch * _fit(
            model, data.scaled(data.train[trial.train]), data.train_labels[trial.train]
        )
        model(data.scaled(data.test[trial.test]))
    print(steps)


def train_all(path):
    """One early-stopped run on every class of an NPZ file."""
    import numpy as np

    arrays = np.load(path)
    features = arrays["x"].reshape(len(arrays["x"]), -1).astype(np.float32)
    _fit(_model("network", features.shape[1:]), features / features.max(), arrays["y"])


def _read(path, columns):
    import pandas as pd

    match path.rpartition(".")[2]:
        case "parquet":
            return pd.read_parquet(path, columns=columns)
        case "jsonl":
            return pd.read_json(path, lines=True)
        case "dta":
            return pd.read_stata(path, columns=columns)
        case "xlsx":
            return pd.read_excel(path, usecols=columns, engine="calamine")
        case "arff":
            from scipy.io.arff import loadarff

            return pd.DataFrame(loadarff(path)[0])
    return pd.read_csv(path, usecols=columns)


def crosstab(table, group, outcome):
    import pandas as pd
    from scipy.stats import chi2_contingency

    if isinstance(table, str):
        table = _read(table, [group, outcome])
    groups = table[group]
    if groups.dtype.kind == "f":
        groups = pd.qcut(groups, 4)
    return chi2_contingency(pd.crosstab(groups, table[outcome])).pvalue


def logit(table, way="formula"):
    """The gap by sex, with straight lines for three controls."""
    import pandas as pd
    import statsmodels.api as sm

    controls = ["age", "income", "score"]
    if isinstance(table, str):
        table = pd.read_csv(table, usecols=["sex", "approved", *controls])
    table = table.assign(y=(table["approved"] == "yes").astype(float))
    if way == "arrays":
        columns = table[controls].assign(female=(table["sex"] == "Female").astype(float))
        return sm.Logit(table["y"], sm.add_constant(columns)).fit(disp=False).conf_int()
    terms = [f"bs({name}, df=8)" for name in controls] if way == "splines" else controls
    return sm.Logit.from_formula(f"y ~ sex + {' + '.join(terms)}", table).fit(disp=False).conf_int()


def sandwich(table, weight, unit):
    """The gap by sex, with a design-based interval."""
    import pandas as pd
    import statsmodels.api as sm

    if isinstance(table, str):
        table = pd.read_csv(
            table, usecols=[name for name in ("sex", "approved", weight, unit) if name]
        )
    y = table["approved"] == "yes"
    columns = sm.add_constant((table["sex"] == "Female").to_numpy(float))
    model = sm.WLS(y.to_numpy(float), columns, table[weight].to_numpy() if weight else 1.0)
    units = {"cov_kwds": {"groups": table[unit].to_numpy()}} if unit else {}
    return model.fit(cov_type="cluster" if unit else "HC1", **units).conf_int()


def pay_gap(table):
    import pandas as pd
    from scipy.stats import ttest_ind

    if isinstance(table, str):
        table = pd.read_csv(table, usecols=["sex", "income"])
    groups = table.groupby("sex")["income"]
    return groups.quantile([0.1, 0.5, 0.9]), ttest_ind(*(v for _, v in groups), equal_var=False)


def impact_ratio(table):
    from fairlearn.metrics import MetricFrame, selection_rate

    if isinstance(table, str):
        table = _read(table, ["sex", "approved"])
    y = (table["approved"] == "yes").to_numpy()
    rates = MetricFrame(metrics=selection_rate, y_true=y, y_pred=y, sensitive_features=table["sex"])
    return rates.ratio()


def boosting(table):
    """Five folds of stock boosting. Its early stopping fails on a class of a few rows."""
    import pandas as pd
    from sklearn.ensemble import HistGradientBoostingClassifier
    from sklearn.model_selection import cross_val_predict

    table = pd.read_csv(table) if isinstance(table, str) else table
    table = table[table.groupby("label")["label"].transform("size") >= 5]
    features = table.drop(columns="label")
    features = features.astype(dict.fromkeys(features.select_dtypes(exclude="number"), "category"))
    return cross_val_predict(
        HistGradientBoostingClassifier(), features, table["label"].to_numpy(str)
    )


def metric_frame(table, favourable, *groups):
    """Those five folds, and then fairlearn's recalls and selection rate for each group."""
    from functools import partial

    import pandas as pd
    from fairlearn.metrics import MetricFrame, selection_rate
    from sklearn.metrics import recall_score

    table = pd.read_csv(table) if isinstance(table, str) else table
    wanted, others = (partial(recall_score, pos_label=x, zero_division=0) for x in (True, False))
    return MetricFrame(
        metrics={"favourable": wanted, "others": others, "selected": selection_rate},
        y_true=table["label"].astype(str) == favourable,
        y_pred=boosting(table) == favourable,
        sensitive_features=table[list(groups)].fillna("").astype(str),
    ).by_group


def words(table):
    """Five folds of TF-IDF and logistic regression."""
    import pandas as pd
    from sklearn.feature_extraction.text import TfidfVectorizer
    from sklearn.linear_model import LogisticRegression
    from sklearn.model_selection import cross_val_predict
    from sklearn.pipeline import make_pipeline

    table = pd.read_csv(table) if isinstance(table, str) else table
    model = make_pipeline(TfidfVectorizer(), LogisticRegression(max_iter=1000))
    return cross_val_predict(model, table["text"], table["label"].to_numpy(str))


def logistic(features, labels):
    from sklearn.linear_model import LogisticRegression
    from sklearn.model_selection import cross_val_predict

    return cross_val_predict(LogisticRegression(), features, labels)


def margins(counts, labels):
    """Five folds of a linear support vector machine, the quick choice for sparse counts."""
    from sklearn.feature_extraction.text import TfidfTransformer
    from sklearn.model_selection import cross_val_predict
    from sklearn.pipeline import make_pipeline
    from sklearn.svm import LinearSVC

    return cross_val_predict(make_pipeline(TfidfTransformer(), LinearSVC()), counts, labels)


def sentences(path):
    """A pretrained model's mean token, in batches of 32, and five folds of logistic regression."""
    import pandas as pd
    import torch
    from transformers import AutoModel, AutoTokenizer

    name, table, parts = "sentence-transformers/all-MiniLM-L6-v2", pd.read_csv(path), []
    tokenizer, model = AutoTokenizer.from_pretrained(name), AutoModel.from_pretrained(name)
    for start in range(0, len(table), 32):
        texts = table["text"][start : start + 32].tolist()
        tokens = tokenizer(texts, padding=True, truncation=True, return_tensors="pt")
        with torch.inference_mode():
            mask = tokens["attention_mask"][..., None]
            parts.append((model(**tokens).last_hidden_state * mask).sum(1) / mask.sum(1))
    return logistic(torch.cat(parts).numpy(), table["label"].to_numpy(str))


def pictures(path, most=None):
    """The same for images. With `most`, only so many are embedded, and nothing is fitted."""
    import numpy as np
    import torch
    from PIL import Image
    from transformers import AutoImageProcessor, AutoModel

    name, arrays, parts = "facebook/dinov2-small", np.load(path), []
    processor, model = AutoImageProcessor.from_pretrained(name), AutoModel.from_pretrained(name)
    found = [Image.fromarray(each).convert("RGB") for each in arrays["x"][: most and int(most)]]
    for start in range(0, len(found), 32):
        with torch.inference_mode():
            parts.append(model(**processor(found[start : start + 32], return_tensors="pt"))[1])
    return None if most else logistic(torch.cat(parts).numpy(), arrays["y"])


if __name__ == "__main__":
    globals()[sys.argv[1]](*sys.argv[2:])
