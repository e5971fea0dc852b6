"""A prompt file, what fills its placeholders, and the reading of a reply."""

import json
import re
from collections.abc import Callable, Mapping
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from unified_factuality import textfiles
from unified_factuality.errors import UserError
from unified_factuality.schema.labels import LABELS, Label
from unified_factuality.schema.records import Document, Mention
from unified_factuality.tasks.task import Item, Task

_PLACEHOLDER = re.compile(r"\{\s*(\w+)\s*\}")
# What a server might take for the end of a turn, such as <|im_end|>, </s> or [INST]; and line ends that JSON allows.
_CONTROL = re.compile(r"<(?=[^\s\d])|\[(?=/?[A-Z_]+\])|[\x85\u2028\u2029]")
_ANSWER = re.compile(
    r"""(?! [a-z ]* (?: confiden|certainty|probab|likelihood|polarity ) [a-z ]* (?: : | = | \bis\b ) )  # another scale
    (?:[a-z ]{0,30} (?: : | = | \bis\b:? ) \s*)?          # "Answer:", "The score is"
    (?P<value> [+-]?\d(?:\.\d+)? | (?:ct|ps)[+-] | uu )
    (?: \.? | \s* (?: \( | [:,]\s | \s-\s ) \s* [a-z].* )  # nothing more, or a gloss in words
    """,
    re.VERBOSE | re.IGNORECASE,
)
_CLASSES = {label.casefold(): label for label in LABELS}


def quoted(value: object) -> str:
    """As JSON on one line, so that corpus text can neither close its quotes nor pass for a part of the prompt."""
    return _CONTROL.sub(lambda found: f"\\u{ord(found[0]):04x}", json.dumps(value, ensure_ascii=False))


def _sentence(document: Document, mention: Mention) -> str:
    return quoted(document.sentences[mention.sentence].text)


def _marked(document: Document, mention: Mention) -> str:
    text = document.sentences[mention.sentence].text
    for span in reversed(mention.spans):
        text = f"{text[: span.start]}**{text[span.start : span.end]}**{text[span.end :]}"
    return quoted(text)


def _context(document: Document, mention: Mention) -> str:
    before = document.sentences[max(0, mention.sentence - 3) : mention.sentence]
    return quoted(" ".join(sentence.text for sentence in before))


def _trigger(document: Document, mention: Mention) -> str:
    """Words that the sentence has twice are told apart by those before them."""
    text, first = document.sentences[mention.sentence].text, mention.spans[0]
    if text.count(text[first.start : first.end]) == 1:
        return quoted(mention.text)
    before = text[: first.start].rstrip()
    if not before:
        return f"{quoted(mention.text)} (at the start)"
    last_words = " ".join(before.split()[-4:])
    return f"{quoted(mention.text)} (after {quoted(last_words[-40:])})"


def _document(document: Document, item: Item) -> str:
    return quoted(" ".join(sentence.text for sentence in document.sentences))


def _event(document: Document, item: Item) -> str:
    event = document.event or ", ".join(dict.fromkeys(mention.text for mention in document.mentions))
    return quoted(event) if event else "the one that the document is mainly about"


def _mentions(document: Document, item: Item) -> str:
    return quoted(
        [{"event": m.text, "in": document.sentences[m.sentence].text, "class": m.label} for m in document.mentions]
    )


# By what a task's items are.
_FILLERS: dict[str, Mapping[str, Callable[[Document, Any], str]]] = {
    "mention": {"sentence": _sentence, "marked": _marked, "context": _context, "event": _trigger},
    "document": {"document": _document, "mentions": _mentions, "event": _event},
}


@dataclass(frozen=True)
class Prompt:
    """`instruction` is the system message. `template` gives the user's message for each item."""

    instruction: str
    template: str
    fillers: Mapping[str, Callable[[Document, Any], str]]

    def question(self, document: Document, item: Item) -> str:
        return _PLACEHOLDER.sub(lambda found: self.fillers[found[1].lower()](document, item), self.template)


def read_prompt(file: str, task: Task) -> Prompt:
    """The user's file, or else ours. A line `---` ends the instruction, which may be left out."""
    path = Path(file).expanduser() if file else Path(__file__).with_name("prompts") / f"{task.name}.txt"
    if not path.is_file():
        raise UserError("there is no such prompt file", path)
    lines = [line.rstrip() for _, line in textfiles.lines(path)]
    rule = max((at for at, line in enumerate(lines) if line == "---"), default=-1)
    fillers = _FILLERS[task.unit]
    hint = f"The placeholders of the {task.name} task are {', '.join(f'{{{name}}}' for name in fillers)}."
    for at, line in enumerate(lines):
        for name in _PLACEHOLDER.findall(line):
            if at < rule and name.lower() in fillers:
                raise UserError(f"{{{name}}} must stand below the last line `---`", path, at + 1)
            if at > rule and name.lower() not in fillers:
                raise UserError(f"unknown placeholder {{{name}}}", path, at + 1, hint)
    instruction, template = "\n".join(lines[: max(rule, 0)]), "\n".join(lines[rule + 1 :])
    if not _PLACEHOLDER.search(template):
        raise UserError("the prompt has no placeholder, so every item would get the same question", path, hint=hint)
    return Prompt(instruction.strip(), template.strip(), fillers)


def answer_in(reply: str) -> float | Label | None:
    """A score or a class that is the reply's first or last line. A number within prose is not guessed at."""
    reply = reply.rpartition("</think>")[2].partition("<think>")[0]
    reply = re.sub(r"""```\w*|[*_`"'{}\[\]#]""", "", textfiles.plain_signs(reply))
    lines = [line.strip() for line in reply.splitlines() if line.strip()]
    answers: set[float | Label] = set()
    for line in lines[:1] + lines[-1:]:
        if found := _ANSWER.fullmatch(line):
            value = found["value"].casefold()
            answers.add(_CLASSES[value] if value in _CLASSES else float(value))
    if len(answers) != 1:
        return None
    answer = answers.pop()
    return None if isinstance(answer, float) and abs(answer) > 3 else answer
