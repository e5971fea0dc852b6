"""Compares the rule system's lexicon with three that people made.

A side of a signature counts as + or - only where it is an entailment, and as o otherwise.

    python benchmarks/lexicon_agreement.py FOLDER

FOLDER holds verb_veridicality_evaluation.tsv (Ross and Pavlick 2019), mega-veridicality-v2.1.zip (White et al. 2018)
and modalityVerbsGermanEnglish.srt (Eckle-Kohler 2016).
"""

import argparse
import csv
import io
import json
import zipfile
from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator
from pathlib import Path
from typing import Any

from sklearn.metrics import cohen_kappa_score

from unified_factuality.models.mention.rules.lexicon import Signature, lexicon
from unified_factuality.models.mention.rules.truth import FACT, FALSE

Item = tuple[str | None, str]  # our value, if we list the verb, and theirs

_PAST = {"felt": "feel", "saw": "see"}
_FRAMES = {"NP Ved that S": "that", "NP was Ved that S": "that", "NP Ved to VP[+eventive]": "to"}
_FRAMES |= {"NP Ved NP to VP[+eventive]": "to"}
_ANSWERS = {"yes": "+", "no": "-", "maybe": "o"}
_ENTAILMENTS = {FACT: "+", FALSE: "-"}
_ACCEPTABLE = 4  # of 7


def sides(signature: Signature | None) -> list[str | None]:
    return [_ENTAILMENTS.get(side, "o") for side in signature] if signature else [None, None]


def ours(verb: str) -> dict[str, Signature]:
    return lexicon().get(("verb", _PAST.get(verb, verb)), {})


def table(lines: Iterable[str]) -> Iterator[dict[str, str]]:
    return csv.DictReader(lines, delimiter="\t", quoting=csv.QUOTE_NONE)


def ross_pavlick(folder: Path) -> Iterator[Item]:
    with (folder / "verb_veridicality_evaluation.tsv").open(encoding="utf-8") as file:
        signatures = {(row["verb"], row["task"]): row["signature"] for row in table(file)}
    for (verb, complement), signature in signatures.items():
        yield from zip(sides(ours(verb).get(complement)), signature.split("/"), strict=True)


def megaveridicality(folder: Path) -> Iterator[Item]:
    """The raters' commonest answer, for the verbs that they accept in a frame. A tie counts as o."""
    ratings = defaultdict(list)
    with zipfile.ZipFile(folder / "mega-veridicality-v2.1.zip") as archive:
        text = archive.read("mega-veridicality-v2.1/mega-veridicality-v2.1.tsv").decode()
    for row in table(io.StringIO(text)):
        if row["frame"] in _FRAMES and row["conditional"] == "False" and row["veridicality"] in _ANSWERS:
            ratings[row["verb"], row["frame"], row["polarity"]].append(row)
    for (verb, frame, polarity), rows in ratings.items():
        accepted = [float(row["acceptability"]) for row in rows if row["acceptability"].isdecimal()]
        if sum(accepted) >= _ACCEPTABLE * len(accepted):
            first, *rest = Counter(_ANSWERS[row["veridicality"]] for row in rows).most_common()
            answer = "o" if rest and rest[0][1] == first[1] else first[0]
            affirmed, negated = sides(ours(verb).get(_FRAMES[frame]))
            yield negated if polarity == "negative" else affirmed, answer


def eckle_kohler(folder: Path) -> Iterator[Item]:
    """Whether a verb entails its clause, by the four classes that Stanovsky et al. used, where they agree."""
    classes = {"wh_factual": "+", "wh-if_factual": "+", "future-oriented": "o", "non-factual": "o"}
    values = defaultdict(set)
    for line in (folder / "modalityVerbsGermanEnglish.srt").read_text(encoding="utf-8").splitlines():
        _, name, verb = line.split()
        if name in classes:
            values[verb].add(classes[name])
    for verb, (value, *others) in values.items():
        if not others:
            side = sides(ours(verb).get("that") or ours(verb).get("to"))[0]
            yield "o" if side == "-" else side, value


def agreement(items: Iterable[Item]) -> dict[str, Any]:
    everything = list(items)
    shared = [(our, their) for our, their in everything if our is not None]
    return {
        "items": len(everything),
        "listed": len(shared),
        "agreement": round(sum(our == their for our, their in shared) / len(shared), 3),
        "commonest_value": round(max(Counter(their for _, their in shared).values()) / len(shared), 3),
        "kappa": round(cohen_kappa_score(*zip(*shared, strict=True)), 3),
        "opposite": sum({our, their} == {"+", "-"} for our, their in shared),
    }


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("folder", type=Path)
    folder = parser.parse_args().folder
    report = {source.__name__: agreement(source(folder)) for source in (ross_pavlick, megaveridicality, eckle_kohler)}
    size = Counter(word_class for word_class, _ in lexicon())
    print(json.dumps({"words": size, "signatures": sum(map(len, lexicon().values())), **report}, indent=2))


if __name__ == "__main__":
    main()
