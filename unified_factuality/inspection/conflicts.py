"""Mentions that occur more than once, in one corpus or in two, with different labels."""

from collections import defaultdict
from collections.abc import Collection, Iterator, Sequence
from dataclasses import dataclass
from itertools import combinations, pairwise

from unified_factuality.inspection.overlaps import HashedSplit
from unified_factuality.schema.labels import label_of
from unified_factuality.schema.records import Document, Mention
from unified_factuality.text.fingerprints import fingerprint
from unified_factuality.views.overlap import Keys

Place = tuple[str, int, str]  # a sentence's key, the letters before the trigger, and the trigger's letters


@dataclass(frozen=True)
class Case:
    """One trigger in one sentence, with the score under each of its ids."""

    trigger: str
    scores: dict[str, float]


@dataclass(frozen=True)
class Conflicts:
    """Of `repeated` mentions in one config, or common to two. `cases` are those of another class, widest gap first."""

    configs: tuple[str, ...]
    repeated: int
    other_score: int
    other_class: int
    cases: list[Case]


def conflicts(parts: Sequence[HashedSplit], comparable: Collection[str]) -> list[Conflicts]:
    """Only the `comparable` configs are compared with each other: the rest ask another question."""
    seen: defaultdict[Place, defaultdict[str, list[Mention]]] = defaultdict(lambda: defaultdict(list))
    for part in parts:
        for document, keys in part.keyed:
            for place, mention in _places(document, keys):
                seen[place][part.config].append(mention)
    repeated: defaultdict[tuple[str, ...], list[Case]] = defaultdict(list)
    for by_config in seen.values():
        within = [(config,) for config, mentions in by_config.items() if len(mentions) > 1]
        for configs in (*within, *combinations([config for config in by_config if config in comparable], 2)):
            mentions = [mention for config in configs for mention in by_config[config]]
            repeated[configs].append(Case(mentions[0].text, {m.id: m.score for m in mentions if m.score is not None}))
    return [_summary(configs, cases) for configs, cases in sorted(repeated.items())]


def _places(document: Document, keys: Keys) -> Iterator[tuple[Place, Mention]]:
    by_sentence = defaultdict(list)
    for mention in document.mentions:
        by_sentence[mention.sentence].append(mention)
    for index, mentions in by_sentence.items():
        if key := keys.sentences[index]:
            text, before = document.sentences[index].text, {0: 0}
            for start, end in pairwise(sorted({0, *(mention.spans[0].start for mention in mentions)})):
                before[end] = before[start] + len(fingerprint(text[start:end]))
            yield from (((key, before[m.spans[0].start], fingerprint(m.text)), m) for m in mentions)


def _summary(configs: tuple[str, ...], cases: list[Case]) -> Conflicts:
    differing = [case for case in cases if len(set(case.scores.values())) > 1]
    classes = [case for case in differing if len(set(map(label_of, case.scores.values()))) > 1]
    classes.sort(key=lambda case: min(case.scores.values()) - max(case.scores.values()))
    return Conflicts(configs, len(cases), len(differing), len(classes), classes)
