"""The checks that every document passes, whether it is being converted, imported or validated."""

from collections.abc import Iterator, Sequence
from typing import NamedTuple

from unified_factuality import limits
from unified_factuality.schema.labels import inference_of, label_of
from unified_factuality.schema.records import SPLITS, Document, Evidence, Judgement, Mention, Sentence
from unified_factuality.schema.spans import span_text, token_spans


class Fault(NamedTuple):
    """`field` is a field of the document. `position` says which of its sentences or mentions, if it is one of these."""

    field: str
    position: int | None
    cause: str

    @property
    def place(self) -> str:
        return self.field if self.position is None else f"{self.field}[{self.position}]"


def faults(document: Document) -> Iterator[Fault]:
    if not document.native_id:
        yield Fault("native_id", None, "the document has no id")
    if cause := _id_fault(document):
        yield Fault("id", None, cause)
    if cause := _label_fault(document):
        yield Fault("label", None, cause)
    if cause := _evidence_fault(document, document.evidence):
        yield Fault("evidence", None, cause)

    sentence_ids = set()
    for index, sentence in enumerate(document.sentences):
        if sentence.id in sentence_ids:
            yield Fault("sentences", index, f"the sentence id {sentence.id!r} occurs twice")
        sentence_ids.add(sentence.id)
        if cause := _sentence_fault(sentence):
            yield Fault("sentences", index, cause)

    mention_ids = set()
    for index, mention in enumerate(document.mentions):
        if mention.id in mention_ids:
            yield Fault("mentions", index, f"the mention id {mention.id!r} occurs twice")
        mention_ids.add(mention.id)
        if cause := _mention_fault(document, mention):
            yield Fault("mentions", index, cause)


def _id_fault(document: Document) -> str | None:
    prefixes = [document.config]
    if document.fold is None:
        prefixes += [f"{document.config}/{split}" for split in SPLITS]
    if document.id not in [f"{prefix}/{document.native_id}" for prefix in prefixes]:
        return "the id is not CONFIG/SPLIT/NATIVE_ID, nor CONFIG/NATIVE_ID as it must be with a fold"
    return None


def _sentence_fault(sentence: Sentence) -> str | None:
    if len(sentence.text) > limits.SENTENCE_CHARACTERS:
        return f"a sentence is past the limit of {limits.SENTENCE_CHARACTERS:,} characters"
    if sentence.tokens and " ".join(sentence.tokens) != sentence.text:
        try:
            token_spans(sentence)
        except ValueError:
            return f"the tokens of sentence {sentence.id} are not in its text, in this order"
    if sentence.lemmas or sentence.pos or sentence.heads or sentence.relations:
        return _parse_fault(sentence)
    return None


def _parse_fault(sentence: Sentence) -> str | None:
    count = len(sentence.tokens)
    for name in ("lemmas", "pos", "heads", "relations"):
        if (length := len(getattr(sentence, name))) not in (0, count):
            return f"the sentence has {count} tokens and {length} {name}"
    if sentence.heads and max(sentence.heads) >= count:
        return f"the head {max(sentence.heads)} is outside the sentence's {count} tokens"
    return None


def _mention_fault(document: Document, mention: Mention) -> str | None:
    if not mention.id.startswith(f"{document.id}/"):
        return "the mention's id does not extend its document's"
    if mention.score is None and mention.label is None:
        return "the mention has no score"
    for judgement in mention.judgements:
        if cause := _label_fault(judgement):
            return f"in a judgement, {cause}"
    return (
        _span_fault(document, mention)
        or _label_fault(mention)
        or _inference_fault(document, mention)
        or _evidence_fault(document, mention.evidence)
    )


def _span_fault(document: Document, mention: Mention) -> str | None:
    if mention.sentence >= len(document.sentences):
        return f"the document has no sentence {mention.sentence}"
    sentence = document.sentences[mention.sentence]
    for span in mention.spans:
        if not 0 <= span.start < span.end <= len(sentence.text):
            return f"the span {span.start}-{span.end} is empty or outside its sentence"
    found = span_text(sentence.text, mention.spans)
    if found != mention.text or not found.strip():
        return f"the span holds {found!r}, not its word {mention.text!r}"
    if mention.tokens and max(mention.tokens) >= len(sentence.tokens):
        return f"the sentence has no token {max(mention.tokens)}"
    return None


def _evidence_fault(document: Document, evidence: Sequence[Evidence]) -> str | None:
    for span in evidence:
        if not 0 <= span.sentence < len(document.sentences):
            return f"the evidence is in sentence {span.sentence}, which the document does not have"
        if not 0 <= span.start < span.end <= len(document.sentences[span.sentence].text):
            return f"the evidence {span.start}-{span.end} is empty or outside its sentence"
    return None


def _label_fault(labelled: Document | Mention | Judgement) -> str | None:
    if labelled.score is None:
        return None if labelled.label is None else f"the label {labelled.label} has no score"
    if not -3 <= labelled.score <= 3:
        return f"the score {labelled.score:g} is outside [-3, +3]"
    if labelled.label not in (None, label_of(labelled.score)):
        return f"the score {labelled.score:g} is in the class {label_of(labelled.score)}, not {labelled.label}"
    return None


def _inference_fault(document: Document, mention: Mention) -> str | None:
    expected = inference_of(mention.label, document.label) if mention.label and document.label else None
    if mention.inference_label != expected:
        return f"the inference label is {mention.inference_label}, but the two classes give {expected}"
    return None
