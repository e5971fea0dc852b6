"""Documents of awkward text."""

from hypothesis import strategies

from unified_factuality.schema.labels import label_of
from unified_factuality.schema.records import Document, Mention, Sentence, Span

WORDS = ["left", "didn't", "离开", "😀", "=1+1", "-", "+x", "@a", "'=", '"', "a,b;c", "#", "_", "<b>", "é", "\\", "0"]
GAPS = [" ", " ", "  ", "\t", "\n", "\r\n", "\u00a0", "\u2028", ".\n"]


@strategies.composite
def documents(draw):
    sentences, mentions = [], []
    for index in range(draw(strategies.integers(1, 3))):
        text = ""
        for word in [*draw(strategies.lists(strategies.sampled_from(WORDS), max_size=5)), f"end{index}"]:
            if word.startswith("end") or draw(strategies.booleans()):
                score, span = draw(strategies.integers(-30, 30)) / 10, Span(len(text), len(text) + len(word))
                name = f"mine/train/d/T{len(mentions)}"
                mentions.append(Mention(name, index, (span,), (), word, score, label_of(score), repr(score)))
            text += word + draw(strategies.sampled_from(GAPS))
        sentences.append(Sentence(str(index), text.strip().removesuffix(".")))
    return Document("mine/train/d", "d", "mine", "en", tuple(sentences), tuple(mentions))
