"""DLEF-v2, whose layout is not public: DLEF-style XML, JSON Lines, or JSON keyed by id."""

import json
import re
from collections import Counter
from collections.abc import Iterator, Sequence
from typing import Any

from unified_factuality.errors import UserError
from unified_factuality.readers import dlef, xml
from unified_factuality.readers.drafts import Draft, ReadDocument, Reading
from unified_factuality.readers.files import File
from unified_factuality.schema.records import Evidence, Sentence
from unified_factuality.textfiles import field_name, is_blank, json_lines, lines

SUFFIXES = (".xml", ".json", ".jsonl")
FIELDS = {
    "id": ("id", "doc_id", "document_id"),
    "event": ("event",),
    "label": ("label", "factuality", dlef.LABEL),
    "sentences": ("sentences", "all_sentences"),
    "evidence": ("evidential_sentences",),
}
Raw = tuple[int | None, dict[str, Any]]


def recognises(file: File) -> bool:
    head = file.head.lower()
    fields = (rb"\bevent\b", rb"sentence", rb"factuality|document_level_value|\"label\"")
    return file.suffix in SUFFIXES and all(re.search(field, head) for field in fields)


def read(files: Sequence[File], reading: Reading) -> Iterator[ReadDocument]:
    # A user may rename a field by any of its usual names: --field factuality=gold
    renames = {
        ours: field_name(theirs)
        for given, theirs in reading.options.fields.items()
        for ours, usual in FIELDS.items()
        if given in usual
    }
    names = {ours: (renames[ours],) if ours in renames else usual for ours, usual in FIELDS.items()}
    for file in files:
        if file.suffix == ".xml":
            rows = _from_xml(file, names, reading)
        else:
            rows = _from_json(file, names["id"][0], reading.options.encoding)
        for line, row in rows:
            with reading.item(file, mentions=0):
                yield _document({field_name(key): value for key, value in row.items()}, names, file, line, reading)


def _document(
    row: dict[str, Any], names: dict[str, tuple[str, ...]], file: File, line: int | None, reading: Reading
) -> ReadDocument:
    values: dict[str, Any] = {}
    for ours, usual in names.items():
        values[ours] = next((row[name] for name in usual if not is_blank(row.get(name))), None)
        if values[ours] is None and ours != "evidence":
            cause = f"the document {values.get('id') or ''} has no {usual[0]}; its fields are {', '.join(row)}"
            raise UserError(cause.replace("  ", " "), file.path, line, f"Name the field with --field {ours}=NAME.")
    native_id = str(values["id"]).strip()
    try:
        draft = Draft(reading, native_id, file, line, language=dlef.language_in_id(native_id), label=values["label"])
    except UserError as error:
        raise UserError(f"document {native_id}: {error.cause}", file.path, line, error.hint) from error
    sentences = values["sentences"]
    if isinstance(sentences, list):
        pairs = [(s.get("id"), s.get("text")) if isinstance(s, dict) else (None, s) for s in sentences]
    if not (isinstance(sentences, list) and pairs and all(isinstance(text, str) for _, text in pairs)):
        raise UserError(f"the sentences of document {native_id} are not a list of texts", file.path, line)
    if not isinstance(values["event"], str):
        raise UserError(f"the event of document {native_id} is not a text", file.path, line)
    whole_sentences: dict[str, Evidence | None] = {}  # by position in the file, where blank sentences count
    for position, (name, raw) in enumerate(pairs):
        whole_sentences[str(position)] = None
        if text := dlef.clean(str(raw), draft.language):
            whole_sentences[str(position)] = Evidence(len(draft.sentences), 0, len(text))
            draft.sentences.append(Sentence(str(position if name is None else name), text))
    positions = _positions(values["evidence"])
    if unknown := [position for position in positions if position not in whole_sentences]:
        cause = f"the evidential sentence {unknown[0][:40]!r} of {native_id} is not a number from 0 to {len(pairs) - 1}"
        draft.faulty(cause, line, mentions=0)
        positions = []
    evidence = [sentence for position in positions if (sentence := whole_sentences[position])]
    return draft.finish(event=dlef.clean(values["event"], draft.language), evidence=evidence)


def _positions(evidence: object) -> list[str]:
    """From a list, or from numbers in a text, as XML must give them."""
    if evidence is None:
        return []
    parts = evidence if isinstance(evidence, list) else re.findall(r"[^\s,;\[\]]+", str(evidence))
    return list(dict.fromkeys(str(part).strip() for part in parts))


def _from_xml(file: File, names: dict[str, tuple[str, ...]], reading: Reading) -> Iterator[Raw]:
    def is_document(element: xml.Element) -> bool:
        return any(field_name(name) in names["label"] for name in (*element.attrib, *(c.tag for c in element)))

    tag = "sentence" if names["sentences"] == FIELDS["sentences"] else names["sentences"][0]
    wanted = f"{names['label'][-1]} (--field label=)"
    for element, sentences in dlef.document_elements(file, reading, is_document, wanted, tag):
        row = {child.tag: "".join(child.itertext()) for child in element if child.tag != tag} | dict(element.attrib)
        texts = [{"id": sentence.get("id"), "text": "".join(sentence.itertext())} for sentence in sentences]
        yield element.sourceline, row | ({names["sentences"][0]: texts} if texts else {})


def _from_json(file: File, id_field: str, encoding: str | None) -> Iterator[Raw]:
    def unique(pairs: list[tuple[str, Any]]) -> dict[str, Any]:
        if len(found := dict(pairs)) < len(pairs):
            raise UserError(f"the key {Counter(key for key, _ in pairs).most_common()[0][0]!r} occurs twice", file.path)
        return found

    if file.suffix == ".jsonl":
        yield from json_lines(file.path, encoding)
        return
    try:
        text = "".join(line for _, line in lines(file.path, limit=False, encoding=encoding))
        whole = json.loads(text, object_pairs_hook=unique)
        json.dumps(whole, ensure_ascii=False).encode()  # an escaped half of a character
    except json.JSONDecodeError as error:
        if error.msg != "Extra data":
            raise UserError(f"malformed JSON: {error.msg}", file.path, error.lineno) from error
        yield from json_lines(file.path, encoding)
        return
    except (RecursionError, ValueError) as error:
        raise UserError(f"malformed JSON: {error}", file.path) from error
    if isinstance(whole, dict) and all(isinstance(row, dict) for row in whole.values()):
        whole = [{**row, id_field: key} for key, row in whole.items()]
    for row in whole if isinstance(whole, list) else [whole]:
        if not isinstance(row, dict):
            raise UserError(f"expected a document as a JSON object, found {str(row)[:60]!r}", file.path)
        yield None, row
