"""The figures and the report of a study of the user's own data."""

import shutil

import pytest
from matplotlib.text import Text
from project import DATASET

from prebias.files import read_json, write_json
from prebias.report import fonts
from prebias.report.style import styled
from prebias.research.pages import study_figures
from prebias.research.pages.results import Results
from prebias.research.pages.study_page import best_predictor, study_blocks
from prebias.research.pipeline.fingerprints import slug

NAMES = ["猫", "犬", "ねこ", "いぬ"]


def texts(draw, study):
    with styled():
        return [each.get_text() for each in draw(study).findobj(Text)]


def test_points_carry_their_split_s_name(finished):
    study = Results(finished.folder / "results").studies[slug(DATASET)]
    drawn = texts(study_figures.proportionality, study)
    assert (drawn.count("50/50"), drawn.count("30/70")) == (3, 3)


def test_a_few_pairs_name_no_best_predictor(finished):
    study = Results(finished.folder / "results").studies[slug(DATASET)]
    assert best_predictor(study).startswith("these 6 pairs cannot show")


@pytest.mark.filterwarnings("error")
@pytest.mark.parametrize("own_fonts_only", [False, True])
def test_chinese_and_japanese_names_are_told_apart(finished, tmp_path, monkeypatch, own_fonts_only):
    """Matplotlib warns of each letter that it draws as a box."""
    if own_fonts_only:
        own = [font for font in fonts.fontManager.ttflist if "mpl-data" in font.fname]
        monkeypatch.setattr(fonts.fontManager, "ttflist", own)
    monkeypatch.setattr(fonts, "_family_with", fonts._family_with.__wrapped__)
    folder = shutil.copytree(finished.folder / "results", tmp_path / "results")
    provenance = read_json(folder / "provenance.json")
    about = provenance["datasets"][slug(DATASET)]
    about |= {"title": "動物", "classes": dict(zip(about["classes"], NAMES, strict=True))}
    write_json(folder / "provenance.json", provenance)

    study = Results(folder).studies[slug(DATASET)]
    study_figures.save_figures(study, tmp_path)
    labels = list(study.drawn_names.values())
    assert len(set(labels)) == 4 and set(labels) <= set(texts(study_figures.heat_map, study))
    if own_fonts_only:
        assert "Class 1 is 猫; Class 2 is 犬" in str(list(study_blocks(study)))
