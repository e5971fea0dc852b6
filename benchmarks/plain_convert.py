"""The script that a user would write in place of uf-convert: no checks, folds or card.

python benchmarks/plain_convert.py meantime|dlef INPUT OUTPUT.parquet
"""

import sys
import zipfile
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


if __name__ == "__main__":
    corpus, source, output = sys.argv[1:]
    Dataset.from_list({"meantime": meantime, "dlef": dlef}[corpus](source)).to_parquet(output)
