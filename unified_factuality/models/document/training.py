"""What the document models share in training: the default encoder, the data and the validation score."""

from collections.abc import Sequence

from sklearn.metrics import f1_score

from unified_factuality.errors import UserError
from unified_factuality.schema.records import Document
from unified_factuality.text.languages import base_language

ENCODERS = {"en": "google-bert/bert-base-uncased", "zh": "google-bert/bert-base-chinese"}
MULTILINGUAL = "google-bert/bert-base-multilingual-cased"
SCORED = ("CT+", "PS+", "CT-")


def default_encoder(documents: Sequence[Document]) -> str:
    names = {ENCODERS.get(base_language(document.language), MULTILINGUAL) for document in documents}
    return names.pop() if len(names) == 1 else MULTILINGUAL


def labelled(train: Sequence[Document], validation: Sequence[Document]) -> tuple[list[Document], list[Document]]:
    """The documents that have a label and some text."""
    first, second = ([d for d in documents if d.label and d.sentences] for documents in (train, validation))
    if not first:
        raise UserError("no training document has a label", hint="This model needs a document-level corpus, as DLEF.")
    return first, second


def document_f1(documents: Sequence[Document], predicted: Sequence[str | None], average: str = "micro") -> float:
    """The F1 over the three scored classes, by which an epoch is chosen."""
    return float(f1_score([d.label for d in documents], predicted, labels=SCORED, average=average, zero_division=0))
