import msgspec
import pytest
from msgspec import inspect

from unified_factuality.schema.predictions import Found, Prediction, TaskName
from unified_factuality.schema.records import Document, Mention, Sentence, Span
from unified_factuality.tasks import TASKS
from unified_factuality.tasks.detection import detected

# All that a model may know, written out here a second time. Whatever else the records have, now or later, is a secret.
TEXT = {"id", "native_id", "corpus", "language", "event", "fold"}
TEXT |= {f"sentences.{name}" for name in ("id", "text", "tokens", "lemmas", "pos", "heads", "relations", "exhaustive")}
PLACES = {f"mentions.{name}" for name in ("id", "sentence", "spans.start", "spans.end", "tokens", "text")}
LABELS = {"mentions.score", "mentions.label"}


def marked(kind, path=""):
    """A value in which every field, however deep, holds a marker: its own path."""
    if isinstance(kind, inspect.UnionType):
        return marked(kind.types[0], path)
    if isinstance(kind, inspect.VarTupleType):
        return (marked(kind.item_type, path),)
    if isinstance(kind, inspect.StructType):
        return kind.cls(**{f.name: marked(f.type, f"{path}.{f.name}".lstrip(".")) for f in kind.fields})
    return f"<{path}>"


def markers_in(document):
    return {part.partition(">")[0] for part in msgspec.json.encode(document).decode().split("<")[1:]}


@pytest.mark.parametrize(
    ("task", "end_to_end", "allowed"),
    [
        ("mention", False, TEXT | PLACES),
        ("document", False, TEXT | PLACES | LABELS),
        ("document", True, TEXT),
        ("inference", False, TEXT | PLACES | LABELS),
        ("detection", False, TEXT),
        ("detection", True, TEXT),
    ],
)
def test_no_other_field_reaches_a_model(task, end_to_end, allowed):
    document = marked(inspect.type_info(Document))
    assert {"label", "mentions.judgements.score", "evidence.start"} < markers_in(document)
    assert markers_in(TASKS[task].model_input(document, end_to_end)) == allowed


def test_every_name_has_a_task():
    assert tuple(TASKS) == TaskName.__args__


def test_detection_names_its_errors():
    sentence = Sentence("d/0", "It rained and froze", ("It", "rained", "and", "froze"), exhaustive=True)
    rained = Mention("d/a", 0, (Span(3, 9),), (1,), "rained")
    froze = Mention("d/b", 0, (Span(14, 19),), (3,), "froze")
    document = Document("d", "d", "c", "en", (sentence,), (rained, froze))
    prediction = Prediction("d", spans=(Found(0, 3, 9), Found(0, 0, 2)))
    events = detected(document, prediction)
    assert (events.right, events.missed, events.false) == ([rained], [froze], {Found(0, 0, 2)})
    assert TASKS["detection"].error(document, prediction) == 2
