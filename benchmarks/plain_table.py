"""The pandas script that a user would write in place of uf-convert for a table: no checks, folds or card.

python benchmarks/plain_table.py TABLE.csv|TABLE.xlsx OUTPUT.parquet
"""

import sys
from typing import Any

import pandas as pd


def main(source: str, output: str) -> None:
    frame = pd.read_excel(source) if source.endswith(".xlsx") else pd.read_csv(source)
    documents: dict[str, dict[str, Any]] = {}
    for name, text, trigger, score in zip(
        frame["document"], frame["text"], frame["trigger"], frame["score"], strict=True
    ):
        document = documents.setdefault(name, {"id": name, "sentences": [], "mentions": []})
        if text not in document["sentences"]:
            document["sentences"].append(text)
        start = text.index(trigger)
        sentence = document["sentences"].index(text)
        document["mentions"].append({"sentence": sentence, "start": start, "end": start + len(trigger), "score": score})
    pd.DataFrame(documents.values()).to_parquet(output)


if __name__ == "__main__":
    main(*sys.argv[1:])
