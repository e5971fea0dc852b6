"""The faults of a document that has the right shape: the checks of a conversion, with the field of each."""

from collections.abc import Iterator

from unified_factuality.schema import checks
from unified_factuality.schema.records import SPLITS, Document
from unified_factuality.schema.text import token_spans


def document_faults(document: Document) -> Iterator[tuple[str, str]]:
    """(field, cause) for each."""
    for part, index, cause in checks.faults(document):
        yield f"{part}[{index}]" if part in ("sentences", "mentions") else part, cause
    prefixes = [document.config, *(f"{document.config}/{split}" for split in SPLITS if document.fold is None)]
    if document.id not in [f"{prefix}/{document.native_id}" for prefix in prefixes]:
        yield "id", "the id is not CONFIG/SPLIT/NATIVE_ID, nor CONFIG/NATIVE_ID as it must be with a fold"
    for index, sentence in enumerate(document.sentences):
        try:
            token_spans(sentence)
        except ValueError:
            yield f"sentences[{index}].tokens", "the tokens are not in the sentence's text, in this order"
    for index, mention in enumerate(document.mentions):
        if not mention.id.startswith(f"{document.id}/"):
            yield f"mentions[{index}].id", "the id does not extend its document's"
        if mention.score is None and mention.label is None:
            yield f"mentions[{index}].score", "the mention has no score"
