"""UIMA XMI, as INCEpTION and WebAnno export it and as E3C is released: a file per document."""

import re
from bisect import bisect_left, bisect_right
from collections import defaultdict
from collections.abc import Iterator, Sequence
from pathlib import PurePath

from unified_factuality.errors import UserError
from unified_factuality.readers import xml
from unified_factuality.readers.drafts import Draft, ReadDocument, Reading
from unified_factuality.readers.files import File, splits_by_name
from unified_factuality.readers.triggers import trimmed
from unified_factuality.schema.records import Sentence, Span
from unified_factuality.textfiles import field_name

SUFFIXES = (".xmi", ".xml")
FIELDS = ("layer", "label")

_ID = "{http://www.omg.org/XMI}id"
_NOT_FEATURES = {_ID, "sofa", "begin", "end"}
_SEGMENTATION = "{http:///de/tudarmstadt/ukp/dkpro/core/api/segmentation/type.ecore}"
_NOT_LAYERS = {"Token", "Sentence", "DocumentMetaData", "TagsetDescription"}
_TWO_UNITS = re.compile("[\U00010000-\U0010ffff]")


class _Text:
    """A document's text. XMI counts it in UTF-16 units, of which an emoji has two."""

    def __init__(self, root: xml.Element, file: File) -> None:
        texts = [sofa.get("sofaString") for sofa in root.iterchildren("{*}Sofa") if sofa.get("sofaString")]
        if len(texts) != 1:
            raise UserError(f"the file holds {len(texts)} texts (Sofa), not one", file.path)
        self.characters: str = texts[0].replace("\r", " ").replace("\n", " ")
        self._file = file
        self._second_units = [found.end() + n for n, found in enumerate(_TWO_UNITS.finditer(self.characters))]

    def span(self, element: xml.Element) -> Span:
        try:
            start, end = int(element.get("begin", 0)), int(element.get("end", 0))  # UIMA leaves out a 0
        except ValueError as error:
            raise UserError("begin and end must be whole numbers", self._file.path, element.sourceline) from error
        if self._second_units:
            start -= bisect_left(self._second_units, start)
            end -= bisect_left(self._second_units, end)
        if not 0 <= start <= end <= len(self.characters):
            raise UserError(f"the span {start}-{end} is outside the text", self._file.path, element.sourceline)
        return Span(start, end)


def recognises(file: File) -> bool:
    head = file.head
    return file.suffix in SUFFIXES and (b"uima/cas.ecore" in head or b"<typeSystemDescription" in head)


def read(files: Sequence[File], reading: Reading) -> Iterator[ReadDocument]:
    fields = reading.recipe.fields | reading.options.fields
    listed = {
        native_id: (config.language, split)
        for config in reading.recipe.configs.values()
        for split, native_ids in config.split_ids.items()
        for native_id in native_ids
    }
    splits = splits_by_name(files, own_names=False)
    layers: defaultdict[str, set[str]] = defaultdict(set)
    for file in files:
        with reading.item(file, mentions=0):
            root = xml.root_of(file)
            if _name(root) == "typeSystemDescription":
                reading.redundant.add(file)
                continue
            native_id = _native_id(root, file)
            if listed and native_id not in listed:
                reading.passed_over.append(file)
                continue
            language, split = listed.get(native_id) or (None, reading.options.split or splits[file])
            draft = Draft(reading, native_id, file, None, language=language, split=split)
            text = _Text(root, file)
            events = _elements_of(fields.get("layer", ""), root)
            # A document without any has not been annotated on this layer, as a third of E3C's Italian ones.
            bounds = _add_sentences(draft, root, text, file, reading.recipe.exhaustive and bool(events))
            if not _are_found(fields, layers):
                _note_layers(root, layers)
            if fields.get("label"):
                _add_mentions(draft, events, root, text, bounds, fields["label"])
            yield draft.finish()
    if reading.inputs and not _are_found(fields, layers):
        found = "; ".join(f"{layer} ({', '.join(sorted(names))})" for layer, names in layers.items())
        cause = f"which annotations hold the factuality? The layers, with their features, are: {found or 'none'}"
        raise UserError(cause, files[0].path, hint="Name them: --field layer=LAYER --field label=FEATURE")


def _name(element: xml.Element) -> str:
    return str(element.tag.rpartition("}")[2])


def _key(name: str) -> str:
    """The same for a name as it is shown (`Event mention`) and as it is exported (`webanno.custom.Eventmention`)."""
    return field_name(name.rpartition(".")[2]).replace("_", "")


def _native_id(root: xml.Element, file: File) -> str:
    """A project's export names each file after its annotator. The document's name is then its title."""
    for metadata in root.iterchildren("{*}DocumentMetaData"):
        is_annotators = file.path.stem in (metadata.get("documentId"), "CURATION_USER", "INITIAL_CAS")
        if is_annotators and metadata.get("documentTitle"):
            return PurePath(metadata.get("documentTitle")).stem
    return file.path.stem


def _elements_of(layer: str, root: xml.Element) -> list[xml.Element]:
    tags = [tag for tag in {element.tag for element in root} if _key(tag.rpartition("}")[2]) == _key(layer)]
    return list(root.iterchildren(*tags)) if tags else []


def _note_layers(root: xml.Element, layers: defaultdict[str, set[str]]) -> None:
    for element in root:
        if element.get("end") is not None and _name(element) not in _NOT_LAYERS:
            layers[_name(element)].update(_features(element))


def _are_found(fields: dict[str, str], layers: dict[str, set[str]]) -> bool:
    """Whether the layer that the user named has come up, with all the features of its label."""
    wanted = {_key(name) for name in fields.get("label", "").split(",")}
    named = (features for layer, features in layers.items() if _key(layer) == _key(fields.get("layer", "")))
    return any(wanted <= set(map(_key, features)) for features in named)


def _features(element: xml.Element) -> dict[str, str]:
    return {name: value.strip() for name, value in element.items() if name not in _NOT_FEATURES}


def _add_sentences(draft: Draft, root: xml.Element, text: _Text, file: File, exhaustive: bool) -> list[Span]:
    """Gives where the sentences lie in the text."""

    def spans_of(kind: str) -> list[Span]:
        return sorted(map(text.span, root.iterchildren(_SEGMENTATION + kind)), key=lambda span: span.start)

    bounds, tokens = spans_of("Sentence"), spans_of("Token")
    if not bounds:
        raise UserError("the file has no Sentence annotations", file.path)
    starts = [token.start for token in tokens]
    for index, bound in enumerate(bounds):
        inside = tokens[bisect_left(starts, bound.start) : bisect_left(starts, bound.end)]
        words = tuple([word for token in inside if (word := text.characters[token.start : token.end].strip())])
        sentence = text.characters[bound.start : bound.end]
        draft.sentences.append(Sentence(str(index), sentence, words, exhaustive=exhaustive))
    return bounds


def _add_mentions(
    draft: Draft, elements: list[xml.Element], root: xml.Element, text: _Text, bounds: list[Span], label_field: str
) -> None:
    names = {_key(name): name for name in {name for element in elements for name in element.attrib}}
    label_features = [names.get(_key(name), name) for name in label_field.split(",")]
    links = {element.get(_ID) for element in root.iterfind("*[@target]")}
    starts = [bound.start for bound in bounds]
    placed = [(trimmed(text.characters, text.span(element)), element) for element in elements]
    for span, element in sorted(placed, key=lambda pair: (pair[0].start, pair[0].end)):
        index = max(bisect_right(starts, span.start) - 1, 0)
        bound, features = bounds[index], _features(element)
        values = [features.pop(name, "") for name in label_features]
        if not all(values):
            draft.leave_out(f"no value for {label_field}", sentence=index)
        elif span.start < bound.start or span.end > bound.end:
            draft.faulty("the annotation is not within one sentence", element.sourceline, index)
        else:
            # A link's value is the ids of other elements, which mean nothing outside the file.
            attributes = [(name, value) for name, value in features.items() if not links.issuperset(value.split())]
            spans = [Span(span.start - bound.start, span.end - bound.start)]
            label = " ".join(values)
            draft.mention(element.get(_ID, ""), index, label, element.sourceline, spans=spans, attributes=attributes)
