"""The checks that every document passes, whatever its corpus."""

from collections.abc import Iterator

from unified_factuality import limits
from unified_factuality.schema.labels import inference_of, label_of
from unified_factuality.schema.records import Document, Mention, Sentence
from unified_factuality.schema.text import span_text


def faults(document: Document) -> Iterator[tuple[str, int, str]]:
    """(`sentences`, `mentions` or the document's field; the index there; the cause) for each fault."""
    if not document.native_id:
        yield "native_id", 0, "the document has no id"
    if cause := _label_fault(document):
        yield "label", 0, cause
    seen: set[str] = set()
    for index, sentence in enumerate(document.sentences):
        if len(sentence.text) > limits.SENTENCE_CHARACTERS:
            yield "sentences", index, f"a sentence is past the limit of {limits.SENTENCE_CHARACTERS:,} characters"
        if sentence.id in seen:
            yield "sentences", index, f"the sentence id {sentence.id!r} occurs twice"
        seen.add(sentence.id)
        if (sentence.pos or sentence.heads or sentence.lemmas or sentence.relations) and (cause := _parse(sentence)):
            yield "sentences", index, cause
    seen.clear()
    for index, mention in enumerate(document.mentions):
        if mention.id in seen:
            yield "mentions", index, f"the mention id {mention.id!r} occurs twice"
        seen.add(mention.id)
        if cause := _span_fault(document, mention) or _label_fault(mention) or _inference_fault(document, mention):
            yield "mentions", index, cause


def _parse(sentence: Sentence) -> str | None:
    count = len(sentence.tokens)
    for name in ("lemmas", "pos", "heads", "relations"):
        if (length := len(getattr(sentence, name))) not in (0, count):
            return f"the sentence has {count} tokens and {length} {name}"
    if sentence.heads and max(sentence.heads) >= count:
        return f"the head {max(sentence.heads)} is outside the sentence's {count} tokens"
    return None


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


def _label_fault(part: Document | Mention) -> str | None:
    if part.score is None:
        return None if part.label is None else f"the label {part.label} has no score"
    if not -3 <= part.score <= 3:
        return f"the score {part.score:g} is outside [-3, +3]"
    if part.label not in (None, label_of(part.score)):
        return f"the score {part.score:g} is in the class {label_of(part.score)}, not {part.label}"
    return None


def _inference_fault(document: Document, mention: Mention) -> str | None:
    expected = inference_of(mention.label, document.label) if mention.label and document.label else None
    if mention.inference_label != expected:
        return f"the inference label is {mention.inference_label}, but the two classes give {expected}"
    return None
