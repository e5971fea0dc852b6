"""The spaCy component `factuality`. spaCy imports this module for every pipeline, so it loads little until used."""

from collections.abc import Iterable, Iterator
from itertools import islice

from spacy.language import Language
from spacy.tokens import Doc, Span, Token

from unified_factuality.errors import UserError

SPANS = "events"


@Language.factory(
    "factuality", default_config={"model": None, "events": None}, assigns=["doc.spans", "token._.factuality"]
)
def make_factuality(nlp: Language, name: str, model: str | None, events: str | None) -> "Factuality":
    return Factuality(model, None if nlp.lang in (None, "xx", "mul") else nlp.lang, events)


class Factuality:
    """Sets `doc.spans["events"]`, each labelled with its class, and `token._.factuality` on their tokens.

    With `events`, it scores the spans under that key of `doc.spans`, or the entities for "ents", and finds none.
    """

    def __init__(self, model: str | None, language: str | None, events: str | None) -> None:
        from unified_factuality.annotation.annotate import Annotator

        self._annotator, self._events = Annotator(model, language=language), events
        if not Token.has_extension("factuality"):
            Token.set_extension("factuality", default=None)
        if not Span.has_extension("factuality"):
            Span.set_extension("factuality", getter=_factuality_of)

    def __call__(self, doc: Doc) -> Doc:
        return next(self.pipe([doc]))

    def pipe(self, docs: Iterable[Doc], batch_size: int = 256) -> Iterator[Doc]:
        remaining = iter(docs)
        while batch := list(islice(remaining, batch_size)):
            events = [self._given(doc, self._events) for doc in batch] if self._events else None
            for doc, document in zip(batch, self._annotator([doc.text for doc in batch], events=events), strict=True):
                spans = []
                for mention in document.mentions:
                    offset, characters = document.sentences[mention.sentence].start, mention.spans[0]
                    start, end = offset + characters.start, offset + characters.end
                    span = doc.char_span(start, end, label=mention.label, alignment_mode="expand")
                    assert span is not None, "an event has characters, so it touches a token"
                    doc.user_data[_key(span)] = mention.score
                    for token in span:
                        token._.factuality = mention.score
                    spans.append(span)
                doc.spans[SPANS] = spans
                yield doc

    @staticmethod
    def _given(doc: Doc, key: str) -> list[tuple[int, int]]:
        if key != "ents" and key not in doc.spans:
            raise UserError(f"the document has no spans under {key!r}", hint="Add the component that sets them first.")
        return [(span.start_char, span.end_char) for span in (doc.ents if key == "ents" else doc.spans[key])]


def _key(span: Span) -> str:
    return f"factuality:{span.start_char}-{span.end_char}"


def _factuality_of(span: Span) -> float | None:
    """An event's own score, though it may share tokens with another. Else the root's or the first event's."""
    if len(span) == 0:
        return None
    scores = [span.doc.user_data.get(_key(span)), span.root._.factuality, *(token._.factuality for token in span)]
    return next((float(score) for score in scores if score is not None), None)
