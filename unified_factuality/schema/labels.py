"""The [-3, +3] score, the five classes and the four inference labels."""

from typing import Annotated, Literal, get_args

from msgspec import Meta

Score = Annotated[float, Meta(ge=-3, le=3)]
Label = Literal["CT+", "PS+", "CT-", "PS-", "Uu"]
Inference = Literal["SP", "RF", "CJ", "UK"]

LABELS: tuple[Label, ...] = get_args(Label)
INFERENCES: tuple[Inference, ...] = get_args(Inference)
LABEL_SCORES: dict[Label, float] = {"CT+": 3.0, "PS+": 1.0, "CT-": -3.0, "PS-": -1.0, "Uu": 0.0}
MEANINGS: dict[str, str] = {
    "CT+": "certainly happened",
    "PS+": "possibly happened",
    "CT-": "certainly did not happen",
    "PS-": "possibly did not happen",
    "Uu": "not committed",
    "SP": "supports the document's class",
    "RF": "refutes the document's class",
    "CJ": "differs from the document's class in certainty",
    "UK": "says nothing of the document's class",
}


def label_of(score: float) -> Label:
    """The class of a score: CT from 2.5 up, PS from 0.5 up, else Uu, with the score's sign."""
    if abs(score) < 0.5:
        return "Uu"
    if abs(score) < 2.5:
        return "PS+" if score > 0 else "PS-"
    return "CT+" if score > 0 else "CT-"


def inference_of(sentence: Label, document: Label) -> Inference:
    """Table 1 of Zhang et al. (2023): what a mention's class says for the document's."""
    if "Uu" in (sentence, document):
        return "UK"
    if sentence == document:
        return "SP"
    return "RF" if sentence[:2] == document[:2] else "CJ"
