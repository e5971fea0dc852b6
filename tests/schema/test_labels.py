import pytest

from unified_factuality.readers.scale import Scale
from unified_factuality.schema.labels import INFERENCES, LABELS, inference_of, label_of
from unified_factuality.schema.recipes import recipes

# Zhang et al. (2023), Table 1: a row per sentence class, a column per document class
TABLE_1 = {
    "CT+": "SP CJ RF CJ UK",
    "PS+": "CJ SP CJ RF UK",
    "CT-": "RF CJ SP CJ UK",
    "PS-": "CJ RF CJ SP UK",
    "Uu": "UK UK UK UK UK",
}
# Stanovsky et al. (2017), Table 1, and the choices that the recipes name
MAPPINGS = {
    "factbank": {"CT+": 3, "CT-": -3, "PR+": 2, "PR-": -2, "PS+": 1, "PS-": -1, "CTu": 0, "Uu": 0},
    "meantime": {
        "POS CERTAIN NON_FUTURE": 3,
        "NEG CERTAIN NON_FUTURE": -3,
        "POS CERTAIN UNDERSPECIFIED": 3,
        "POS PROBABLE NON_FUTURE": 1.5,
        "NEG POSSIBLE NON_FUTURE": -1.5,
        "POS CERTAIN FUTURE": 0.5,
        "NEG POSSIBLE FUTURE": -0.5,
        "UNDERSPECIFIED CERTAIN FUTURE": 0,
        "NEG UNDERSPECIFIED FUTURE": 0,
    },
    "uw": {"2.4": 2.4, "-3.0": -3},
    "dlef": {"CT+": 3, "CT-": -3, "PS+": 1, "PS-": -1, "Uu": 0},
    "dlef_v2": {"CT+": 3, "CT-": -3, "PS+": 1, "PS-": -1, "Uu": 0},
}


def test_order_of_classes():
    assert (tuple(TABLE_1), ("SP", "RF", "CJ", "UK")) == (LABELS, INFERENCES)


@pytest.mark.parametrize("sentence", TABLE_1)
def test_inference_table(sentence):
    assert [inference_of(sentence, document) for document in TABLE_1] == TABLE_1[sentence].split()


@pytest.mark.parametrize("corpus", MAPPINGS)
def test_mapping_table(corpus):
    scale = Scale(recipes()[corpus].labels)
    assert {native: scale.value(native)[0] for native in MAPPINGS[corpus]} == MAPPINGS[corpus]


def test_class_boundaries():
    scores = (3, 2.5, 2.49, 0.5, 0.49, 0, -0.49, -0.5, -2.49, -2.5)
    assert " ".join(map(label_of, scores)) == "CT+ CT+ PS+ PS+ Uu Uu Uu PS- PS- CT-"


@pytest.mark.parametrize(("corpus", "native"), [("dlef", "PR+"), ("dlef", "3"), ("meantime", "POS MAYBE FUTURE")])
def test_unknown_values(corpus, native):
    assert Scale(recipes()[corpus].labels).value(native) is None


@pytest.mark.parametrize("native", ["nan", "inf", "1_0", "", True, None, [1]])
def test_what_is_no_number(native):
    assert Scale(recipes()["uw"].labels).value(native) is None


def test_uds_has_no_classes():
    assert Scale(recipes()["uds_ih2"].labels).value(-2.25) == (-2.25, None, "-2.25")
