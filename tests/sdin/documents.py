"""Small invented documents."""

import random

from msgspec.structs import replace

from unified_factuality.schema.labels import LABEL_SCORES, inference_of
from unified_factuality.schema.records import Document, Mention, Sentence, Span

WORDS = ["the", "town", "will", "close", "its", "library", "school", "said", "today", "new", "bridge", "open"]


def document(texts, labels=(), label=None, name="d", event=None, language="en", places=None):
    """A mention on the first word of sentence `places[i]` (by default i) for each label."""
    mentions = tuple(
        Mention(
            f"c/{name}/{i}",
            place,
            (Span(0, len(word := texts[place].split()[0])),),
            (),
            word,
            LABEL_SCORES[own],
            own,
            inference_label=inference_of(own, label) if label else None,
        )
        for i, (place, own) in enumerate(zip(places or range(len(labels)), labels, strict=True))
    )
    sentences = tuple(Sentence(str(i), text) for i, text in enumerate(texts))
    return Document(f"c/{name}", name, "c", language, sentences, mentions, event, LABEL_SCORES.get(label), label)


def corpus(size, seed, label_of=lambda labels, rng: labels[0]):
    rng = random.Random(seed)
    documents = []
    for i in range(size):
        labels = rng.choices(["CT+", "PS+", "CT-"], k=rng.randint(1, 4))
        texts = [" ".join(rng.choices(WORDS, k=rng.randint(3, 8))) for _ in range(len(labels) + 1)]
        documents.append(document(texts, labels, label_of(labels, rng), f"{seed}-{i}"))
    return documents


def hidden(documents):
    return [
        replace(d, label=None, score=None, mentions=tuple(replace(m, inference_label=None) for m in d.mentions))
        for d in documents
    ]
