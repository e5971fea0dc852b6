"""The script that a user would write in place of uf-convert: no checks, folds or card.

python benchmarks/plain_convert.py meantime|dlef|e3c INPUT OUTPUT.parquet
"""

import sys
import zipfile
from pathlib import Path
from typing import Any
from xml.etree import ElementTree

from datasets import Dataset


def meantime(path: str) -> list[dict[str, Any]]:
    rows = []
    with zipfile.ZipFile(path) as archive:
        for name in archive.namelist():
            if "intra_cross-doc" not in name or not name.endswith(".xml"):
                continue
            root = ElementTree.fromstring(archive.read(name))
            sentences: dict[str, list[str]] = {}
            places = {}
            for token in root.iter("token"):
                words = sentences.setdefault(token.attrib["sentence"], [])
                places[token.attrib["t_id"]] = int(token.attrib["sentence"]), len(words)
                words.append(token.text or "")
            mentions = []
            for mention in root.iter("EVENT_MENTION"):
                polarity, certainty, time = (mention.get(key) for key in ("polarity", "certainty", "time"))
                if polarity and certainty and time:
                    size = 0.5 if time == "FUTURE" else 3.0 if certainty == "CERTAIN" else 1.5
                    score = 0.0 if "UNDERSPECIFIED" in (polarity, certainty) else size if polarity == "POS" else -size
                    anchors = [places[anchor.attrib["t_id"]] for anchor in mention]
                    mentions.append({"sentence": anchors[0][0], "tokens": [at for _, at in anchors], "score": score})
            texts = [{"text": " ".join(words), "tokens": words} for words in sentences.values()]
            rows.append({"id": root.get("doc_id"), "sentences": texts, "mentions": mentions})
    return rows


def dlef(path: str) -> list[dict[str, Any]]:
    rows = []
    for document in ElementTree.parse(path).iter("document"):
        sentences, mentions = [], []
        for index, sentence in enumerate(document):
            text = sentence.text or ""
            for event in sentence:
                word, label = event.text or "", event.get("sentence_level_value")
                mentions.append({"sentence": index, "start": len(text), "text": word, "label": label})
                text += word + (event.tail or "")
            sentences.append({"id": sentence.get("id"), "text": text.replace("-EOP-", "")})
        label = document.get("document_level_value")
        rows.append({"id": document.get("id"), "label": label, "sentences": sentences, "mentions": mentions})
    return rows


def e3c(path: str) -> list[dict[str, Any]]:
    import cassis

    # The release has no TypeSystem.xml, so only the types that are needed are declared.
    types = cassis.TypeSystem()
    segmentation = "de.tudarmstadt.ukp.dkpro.core.api.segmentation.type"
    token_type, sentence_type = (types.create_type(f"{segmentation}.{name}") for name in ("Token", "Sentence"))
    types.create_feature(token_type, "order", "uima.cas.String")
    event_type = types.create_type("webanno.custom.EVENT")
    features = "polarity contextualModality docTimeRel contextualAspect degree eventType permanence"
    for name in f"{features} TLINK ALINK xtra medEntID".split():
        types.create_feature(event_type, name, "uima.cas.String")
    rows = []
    for file in sorted(Path(path).rglob("*.xml")):
        try:
            cas = cassis.load_cas_from_xmi(file, typesystem=types, lenient=True)
        except KeyError:  # nine of the 422 files index an annotation that they lack
            continue
        sentences, mentions = [], []
        for index, sentence in enumerate(cas.select(sentence_type)):
            tokens = [token.get_covered_text() for token in cas.select_covered(token_type, sentence)]
            sentences.append({"text": sentence.get_covered_text(), "tokens": tokens})
            for event in cas.select_covered(event_type, sentence):
                size = {"ACTUAL": 0.5 if event.docTimeRel == "AFTER" else 3.0, "HEDGED": 1.5}.get(
                    event.contextualModality, 0.0
                )
                place = {"sentence": index, "start": event.begin - sentence.begin, "text": event.get_covered_text()}
                mentions.append(place | {"score": size if event.polarity == "POS" else -size})
        rows.append({"id": file.stem, "sentences": sentences, "mentions": mentions})
    return rows


if __name__ == "__main__":
    corpus, source, output = sys.argv[1:]
    Dataset.from_list({"meantime": meantime, "dlef": dlef, "e3c": e3c}[corpus](source)).to_parquet(output)
