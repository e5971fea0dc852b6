"""CAT XML, the format of MEANTIME. Files of its CoNLL export are handed on."""

from collections import defaultdict
from collections.abc import Iterator, Sequence

from unified_factuality.errors import UserError
from unified_factuality.readers import cat_conll, xml
from unified_factuality.readers.drafts import Draft, ReadDocument, Reading
from unified_factuality.readers.files import File
from unified_factuality.schema.records import Sentence

SUFFIXES = (".xml", ".conll")
_FACETS = ("polarity", "certainty", "time")
_NOT_KEPT = {"m_id", *_FACETS}


def recognises(file: File) -> bool:
    if file.suffix != ".xml":
        return cat_conll.recognises(file)
    head = file.head
    return b"<Document" in head and b"t_id" in head


def read(files: Sequence[File], reading: Reading) -> Iterator[ReadDocument]:
    # The release has every document twice, and the cross-document copy is a superset.
    subsets = {file for file in files if "intra-doc_annotation" in map(str.lower, file.folders[:3])}
    superseded: set[tuple[str, str]] = set()
    for file in sorted(files, key=lambda file: file in subsets):
        with reading.item(file, mentions=0):
            if file.suffix == ".conll" or cat_conll.recognises(file):
                yield cat_conll.document(file, reading)
            elif file not in subsets:
                root = xml.root_of(file)
                superseded.add(_identity(root, file))
                yield _document(root, file, reading)
            elif _identity(xml.opening_of(file), file) in superseded:
                reading.redundant.add(file)
            else:
                yield _document(xml.root_of(file), file, reading)


def _identity(root: xml.Element, file: File) -> tuple[str, str]:
    if root.tag != "Document":
        raise UserError(f"expected CAT XML's <Document>, found <{root.tag}>", file.path, root.sourceline)
    return (root.get("doc_id") or root.get("doc_name") or "").strip(), root.get("lang", "").strip().lower()


def _document(root: xml.Element, file: File, reading: Reading) -> ReadDocument:
    native_id, language = _identity(root, file)
    draft = Draft(reading, native_id, file, root.sourceline, language=language)
    sentences: defaultdict[str, list[str]] = defaultdict(list)
    places: dict[str, tuple[str, int]] = {}
    for token in root.iter("token"):
        t_id, sentence = token.get("t_id"), token.get("sentence")
        if t_id is None or sentence is None or t_id in places:
            raise UserError("a token needs a sentence and a t_id of its own", file.path, token.sourceline)
        tokens = sentences[sentence]
        places[t_id] = sentence, len(tokens)
        tokens.append((token.text or "").strip())
    order = {sentence: index for index, sentence in enumerate(sentences)}

    labelled, incomplete = [], set[int]()
    for mention in root.iter("EVENT_MENTION"):
        anchors, unknown = set(), []
        for anchor in mention.iter("token_anchor"):
            if place := places.get(anchor.get("t_id")):
                anchors.add((order[place[0]], place[1]))
            else:
                unknown.append(anchor)
        values = [mention.get(facet, "").strip() for facet in _FACETS]
        if unknown:
            draft.faulty(f"no token has the t_id {unknown[0].get('t_id')!r}", unknown[0].sourceline)
        elif all(values) and anchors:
            labelled.append((sorted(anchors), " ".join(values), mention))
            continue
        else:
            partly = "only some of polarity, certainty and time" if any(values) else "no polarity, certainty or time"
            draft.leave_out("no token" if all(values) else partly)
        incomplete.update(sentence for sentence, _ in anchors)

    for index, (name, tokens) in enumerate(sentences.items()):
        annotated = name.isdecimal() and float(name) <= cat_conll.LAST_ANNOTATED_SENTENCE and index not in incomplete
        draft.sentences.append(Sentence(name, " ".join(tokens), tuple(tokens), exhaustive=annotated))
    instances = _instances(root)
    for ordered, label, mention in sorted(labelled, key=lambda found: found[0]):
        first, m_id = ordered[0][0], mention.get("m_id", "")
        attributes = [(name, value) for name, value in sorted(mention.items()) if value and name not in _NOT_KEPT]
        if rest := [draft.sentences[sentence].tokens[token] for sentence, token in ordered if sentence != first]:
            attributes.append(("rest_in_later_sentence", " ".join(rest)))
        own = [token for sentence, token in ordered if sentence == first]
        draft.mention(m_id, first, label, mention.sourceline, tokens=own, attributes=attributes + instances[m_id])
    return draft.finish()


def _instances(root: xml.Element) -> defaultdict[str, list[tuple[str, str]]]:
    """Coreference: for each mention, the attributes of the event that it refers to."""
    events = {event.get("m_id"): event for event in root.iter("EVENT")}
    found: defaultdict[str, list[tuple[str, str]]] = defaultdict(list)
    for relation in root.iter("REFERS_TO"):
        for target in relation.iter("target"):
            if (event := events.get(target.get("m_id"))) is not None:
                pairs = [(f"event_{name.lower()}", value) for name, value in sorted(event.items()) if value]
                for source in relation.iter("source"):
                    found[source.get("m_id")] += pairs
    return found
