"""Reads what a document's sentences say of an event: whether they speak of it, for or against it, and how surely."""

import dataclasses
import heapq
from collections.abc import Callable, Iterable, Sequence
from typing import NamedTuple

import regex
from msgspec.structs import replace

from unified_factuality.models.document.cues import Kind, cue_languages, shipped_labeller
from unified_factuality.models.document.mentions import bare_words, event_of, rouge_1
from unified_factuality.models.raw_text import SentenceModel
from unified_factuality.schema.records import Document, Mention, Sentence
from unified_factuality.text.languages import base_language

IN_PASSAGE = 3
MOST_REPLIES = 2
_REPLY_WITHIN = 3  # sentences after the one that it answers
_CHARACTERS_READ = 1_000  # of a sentence
_OUTRIGHT = 2.0  # how much more an outright denial or confirmation weighs

_FUNCTION_WORD = regex.compile(
    "an?|the|of|in|on|at|to|by|for|from|with|and|or|as|that|this|its?|his|her|their|is|are|was|were|be|been|being|has"
    "|have|had|do|does|did|will|would|not|no|[的了在将是已被]"
)
_SUFFIX = regex.compile(r"(?<=\w{3})(?:ie[sd]|ing|e[sd]|[sey])$")
_DOUBLED = regex.compile(r"(?<=\w{2}([bdgmnprt]))\1$")  # as in "banned"
_ARTICLE = regex.compile(r"\A(?:The|An?)\b")
_LATIN_WORD = regex.compile(r"\p{Latin}+")
_CLAUSE_START = regex.compile(r"[,;:，；：]|\b(?:but|which|while|after|because|although)\b", regex.IGNORECASE)
_DENIAL = regex.compile(
    r"\b(?:den(?:y|ies|ied|ying|ial)|dismiss|refut|debunk|reject|disput|quash|rul\w+ out|false|untrue|not true|no truth"
    r"|fake|hoax|baseless|groundless|unfounded|cancel|call\w+ off|scrapp|abandon|never happened|no such|not happen)"
    r"|否认|辟谣|不实|不属实|谣言|驳斥|取消",
    regex.IGNORECASE,
)
_CONFIRMATION = regex.compile(r"\b(?:confirm|admit|announc|acknowledg)|证实|确认|承认|宣布", regex.IGNORECASE)
_REFERS_BACK = regex.compile(
    r"\b(?:(?:this|that|it|so)\s*(?:[.,;]|$|(?:is|was|on|as|later|today)\b)|(?:the|th[eo]se|this|that|such)\s+(?:\w+\s+)?"
    r"(?:news|reports?|rumou?rs?|claims?|stor(?:y|ies)|speculation|plans?|move|decision|deal|idea|posts?)\b"
    r"(?! (?:to|of) ))"
    r"|消息|传闻|传言|说法|报道|此事|对此",
    regex.IGNORECASE,
)
_HEARSAY = regex.compile(r"\b(?:claim(?:s|ed|ing)?|reports|posts)\s+(?:that|say|said|suggest)", regex.IGNORECASE)
# Steps towards an event, which the cue lists lack in the forms that headlines use.
_INTENTION = regex.compile(
    r"\b(?:consider(?:s|ed)?|weigh(?:s|ing)|ey(?:es|eing)|explor(?:es|ing)|seek(?:s|ing)?|in (?:\w+ )?talks|nears"
    r"|close to \w+ing|nearing|prepar(?:es|ing) to|wants? to|looking to|threaten(?:s|ed)? to)\b",
    regex.IGNORECASE,
)
_FUTURE = regex.compile(r"\b(?:will|shall|going to)\b|['’]ll\b|将", regex.IGNORECASE)
_HEADLINE_FUTURE = regex.compile(r"\w to (?:be )?\w+$")  # "Ford to cut jobs", up to its trigger
_MAYBE = regex.compile(
    r"\b(?:may(?! \d)|might|probably|(?:un)?likely|perhaps|possibly|doubt)|(?<!不)可能|或许|也许|未必", regex.IGNORECASE
)
_OUTDATED = regex.compile(
    r"\b(?:previously|initially|originally|at first|had (?:\w+ )?(?:denied|said|been)"
    r"|last year|years ago|since \d{4})\b|此前|曾",
    regex.IGNORECASE,
)


class Relation(NamedTuple):
    """The probabilities of a hypothesis's three relations to a premise."""

    entailment: float
    neutral: float
    contradiction: float


Entails = Callable[[Sequence[tuple[str, str]]], list[Relation]]


@dataclasses.dataclass(frozen=True)
class Claim:
    """What one sentence says of the event.

    `support` and `denial` weigh it for and against, `guess` is the share of that which it only supposes, and `question`
    is its weight where it asks or sets a condition. `mention` is its id, if it was annotated.
    """

    sentence: int
    support: float = 0.0
    denial: float = 0.0
    guess: float = 0.0
    question: float = 0.0
    mention: str | None = None
    is_headline: bool = False


@dataclasses.dataclass(frozen=True)
class Reading:
    """A document's claims in its order, and that of the passage made of the sentences `in_passage`."""

    claims: Sequence[Claim]
    passage: Claim = Claim(0)
    in_passage: Sequence[int] = ()


class _Wording(NamedTuple):
    """How a sentence puts the event. `score` is that of its mention, which may have the event's own trigger."""

    score: float
    has_trigger: bool
    guess: float
    says_maybe: bool
    asks: bool
    denies: bool
    confirms: bool


def read(documents: Sequence[Document], entails: Entails, model: SentenceModel, most: int) -> list[Reading]:
    """Each document costs the models `most` sentences, a passage and two replies, at most twice, however long it is."""
    events = model.found([_with_texts(document, [event_of(document)]) for document in documents])
    readers = [_Reader(document, event, most) for document, event in zip(documents, events, strict=True)]
    annotated = model.found([_with_texts(r.document, map(r.texts.__getitem__, r.nearest)) for r in readers])
    for pairs_of in (_Reader.first_pairs, _Reader.second_pairs):
        asked = [(reader, pair) for reader in readers for pair in dict.fromkeys(pairs_of(reader))]
        for (reader, pair), relation in zip(asked, entails([pair for _, pair in asked]), strict=True):
            reader.relations[pair] = relation
    return [reader.reading(own) for reader, own in zip(readers, annotated, strict=True)]


def _with_texts(document: Document, texts: Iterable[str]) -> Document:
    sentences = tuple(Sentence(str(index), text[:_CHARACTERS_READ]) for index, text in enumerate(texts))
    return replace(document, sentences=sentences, mentions=())


def _stems(text: str) -> set[str]:
    words = (word for word in bare_words(text) if not _FUNCTION_WORD.fullmatch(word))
    return {_DOUBLED.sub("", _SUFFIX.sub("", word))[:6] for word in words}


def _ramp(value: float, low: float, high: float) -> float:
    """0 up to `low`, 1 from `high`, and a straight line between."""
    return min(max((value - low) / (high - low), 0.0), 1.0)


class _Reader:
    """One document and its event. `stated` is the event's sentence with the triggers that were found in it."""

    def __init__(self, document: Document, stated: Document, most: int) -> None:
        self.document, self.event = document, stated.sentences[0].text
        self.texts = [sentence.text[:_CHARACTERS_READ].strip() for sentence in document.sentences]
        self.relations: dict[tuple[str, str], Relation] = {}
        self._negated_event = "It is not true that " + _ARTICLE.sub(lambda word: word[0].lower(), self.event)
        self._stems = _stems(self.event)
        self._trigger = _main_trigger(stated.mentions)
        self._trigger_stems = _stems(self._trigger.text) if self._trigger else set()
        self._coverage = [self._covered_by(_stems(text)) for text in self.texts]
        rouge = list(rouge_1(self.event, self.texts))
        first_places = {text: index for index, text in reversed(list(enumerate(self.texts)))}  # pages repeat lines
        worded = sorted(index for text, index in first_places.items() if any(map(str.isalnum, text)))
        self.nearest = sorted(heapq.nlargest(most, worded, key=lambda index: self._coverage[index] + rouge[index]))
        self._passage = sorted(heapq.nlargest(IN_PASSAGE, worded, key=rouge.__getitem__))
        self._replies = self._find_replies()

    def _covered_by(self, stems: set[str]) -> float:
        """The share of the event's words that a text has. The trigger counts twice."""
        total = len(self._stems) + len(self._trigger_stems)
        return (len(self._stems & stems) + len(self._trigger_stems & stems)) / max(total, 1)

    def _find_replies(self) -> dict[int, int]:
        """Sentences such as "She denied the report", each with the sentence that it answers."""
        replies = {}
        for index in self.nearest:
            if self._coverage[index] < 0.5:
                continue
            for later in range(index + 1, min(index + 1 + _REPLY_WITHIN, len(self.texts))):
                text = self.texts[later]
                if self._coverage[later] >= 0.6:  # it speaks for itself
                    break
                if (_DENIAL.search(text) or _CONFIRMATION.search(text)) and _REFERS_BACK.search(text):
                    replies[later] = index
        return dict(heapq.nlargest(MOST_REPLIES, replies.items(), key=lambda pair: (self._coverage[pair[1]], pair[0])))

    def _joined(self, indices: Iterable[int]) -> str:
        texts = (self.texts[index] for index in indices)
        return " ".join(f"{text}." if text[-1].isalnum() else text for text in texts)  # a headline has no full stop

    def first_pairs(self) -> list[tuple[str, str]]:
        groups = [[index] for index in self.nearest] + [[first, reply] for reply, first in self._replies.items()]
        return [(self._joined(group), self.event) for group in [*groups, self._passage] if group]

    def second_pairs(self) -> list[tuple[str, str]]:
        """For the premises that seem to contradict the event without naming it. The wording is English."""
        if base_language(self.document.language) != "en":
            return []
        doubtful = (premise for (premise, _), relation in self.relations.items() if relation.contradiction > 0.3)
        return [(premise, self._negated_event) for premise in doubtful if not _stems(premise) & self._trigger_stems]

    def reading(self, annotated: Document) -> Reading:
        if not self.nearest:
            return Reading([])
        claims = {}
        for position, index in enumerate(self.nearest):
            mentions = [mention for mention in annotated.mentions if mention.sentence == position]
            claims[index] = self._claim(index, mentions)
        if completing := self._completing_claim(claims):
            claims[completing.sentence] = completing
        for reply, first in self._replies.items():
            if claim := self._reply(reply, claims[first], self.relations[self._joined([first, reply]), self.event]):
                claims[reply] = claim
                if claim.support + claim.denial >= 0.5:  # then the first was a guess that awaited this answer
                    claims[first] = dataclasses.replace(claims[first], guess=1.0)
        in_order, passage = [claims[index] for index in sorted(claims)], self._passage_claim()
        if not self.document.event and "negation" in self._cues(self.event):
            # The headline stands in for the event, and to agree with it is to deny the event.
            passage, *in_order = (
                dataclasses.replace(c, support=c.denial, denial=c.support) for c in [passage, *in_order]
            )
        return Reading(in_order, passage, self._passage)

    def _completing_claim(self, claims: dict[int, Claim]) -> Claim | None:
        """The claim of a sentence such as "On Monday she resigned", which takes its names from an earlier guess.

        Neither entails the event alone. What they entail together is credited to the definite one.
        """
        alone = {index: self.relations[self._joined([index]), self.event] for index in self._passage if index in claims}
        together = self.relations[self._joined(self._passage), self.event]
        gain = together.entailment - max((relation.entailment for relation in alone.values()), default=1.0)
        for index, relation in reversed(alone.items()):
            claim, text = claims[index], self.texts[index]
            names_it = _stems(text) & self._trigger_stems or relation.entailment >= 0.1
            is_plain = claim.guess < 0.3 and not claim.question and not self._is_negative(text)
            if names_it and is_plain and relation.contradiction < 0.3 and not _OUTDATED.search(text):
                return dataclasses.replace(claim, support=max(claim.support, _ramp(gain, 0.2, 0.7)))
        return None

    def _passage_claim(self) -> Claim:
        """Together, sentences supply each other's names, and may have all the event's words where none does alone."""
        text = self._joined(self._passage)
        support, undecided, denial = self._relation(text)
        support += 0.5 * undecided * _ramp(self._covered_by(_stems(text)), 0.5, 0.9)
        if self._is_negative(text):
            return Claim(0, support, 1.5 * denial)
        return Claim(0, support, denial * (0.2 if "speculation" in self._cues(text) else 0.8))

    def _beyond_the_event(self, text: str) -> str:
        """Without the event's own words: where the event is a ban or a denial, those words are no cues."""
        return _LATIN_WORD.sub(lambda word: "_" if _stems(word[0]) & self._stems else word[0], text)

    def _denies(self, text: str) -> bool:
        return bool(_DENIAL.search(self._beyond_the_event(text)))

    def _is_negative(self, text: str) -> bool:
        return self._denies(text) or "negation" in self._cues(self._beyond_the_event(text))

    def _cues(self, text: str) -> set[Kind]:
        if base_language(self.document.language) not in cue_languages():
            return set()
        # "Said that it would close" reports a plain future.
        kinds = shipped_labeller(self.document.language).kinds(text.replace(" would ", " will "))
        return kinds | {"speculation"} if _INTENTION.search(text) else kinds

    def _counterpart(self, text: str, mentions: Sequence[Mention]) -> tuple[Mention | None, bool]:
        """The sentence's mention of the event, and whether it has the trigger's own word.

        Without that word it is the least certain mention that stands among the event's other words.
        """
        if same := [mention for mention in mentions if _stems(mention.text) & self._trigger_stems]:
            return same[0], True
        among = []
        for mention in mentions:
            before, after = text[: mention.spans[0].start], text[mention.spans[0].start :]
            if _stems(before) & self._stems and (_stems(after) & self._stems or len(self._stems) <= 2):
                among.append(mention)
        return min(among, key=lambda mention: abs(mention.score or 0), default=None), False

    def _wording(self, text: str, mentions: Sequence[Mention]) -> _Wording:
        mention, has_trigger = self._counterpart(text, mentions)
        score = 3.0 if mention is None or mention.score is None else mention.score
        if self._trigger and (self._trigger.score or 0) < 0:
            score = -score  # the event is itself stated as negative
        clause = _CLAUSE_START.split(text[: mention.spans[0].end])[-1] if mention else text
        cues = self._cues(self._beyond_the_event(clause))

        is_first = mention is not None and mention is mentions[0]
        is_future = _FUTURE.search(clause) or (is_first and _HEADLINE_FUTURE.search(clause))
        if score >= 1 and not cues and is_future:
            score = max(score, 2.6)  # the sentence-level scale doubts any future, but a document's label does not
        guess = _ramp(-abs(score), -2.7, -1.5) * (1.0 if has_trigger else 0.8)
        if _HEARSAY.search(clause):
            guess += 0.8
        elif "speculation" in cues:
            guess += 0.7
        elif "speculation" in self._cues(self._beyond_the_event(text)):
            guess += 0.15
        if self._trigger and "speculation" in self._cues(f"{self._trigger.text} to"):
            guess *= 0.3  # the event is itself a plan or a hope

        is_condition = "condition" in cues and abs(score) < 2
        return _Wording(
            score,
            has_trigger,
            min(guess, 1.0),
            says_maybe=bool(_MAYBE.search(clause)),
            asks=is_condition or text.rstrip("\"'”’ ").endswith(("?", "？")),
            denies=self._denies(text),
            confirms=bool(_CONFIRMATION.search(clause)) and has_trigger and score >= 2.3 and not cues,
        )

    def _claim(self, index: int, mentions: Sequence[Mention]) -> Claim:
        text = self.texts[index]
        wording = self._wording(text, mentions)
        weight = 0.4 + 0.6 * self._coverage[index]
        is_headline = index == 0 and text[-1].isalnum() and len(self.texts) > 1
        if index < 2:
            weight *= 1.8 if is_headline else 1.3
        if _OUTDATED.search(text):
            weight *= 0.5
        support, denial = (weight * share for share in self._polarity(index, wording))
        if wording.asks:
            return Claim(index, question=support + denial)
        if denial > support and wording.denies:
            return Claim(index, support, _OUTRIGHT * denial)
        if denial > support:  # the sentence-level model is less sure of any denial, so its score is no guide here
            return Claim(index, support, denial, 0.8 if wording.says_maybe else 0.0)
        if wording.confirms:
            return Claim(index, _OUTRIGHT * support, denial)
        return Claim(index, support, denial, wording.guess, is_headline=is_headline)

    def _polarity(self, index: int, wording: _Wording) -> tuple[float, float]:
        """How far a sentence supports the event, and how far it denies it."""
        support, undecided, denial = self._relation(self._joined([index]))
        if wording.score > 0 and not self._is_negative(self.texts[index]):
            # The event is only being considered, or the like happened to another or in other numbers.
            kept = 0.15 if wording.has_trigger else 0.5
            undecided, denial = undecided + denial * (1 - kept) * wording.guess, denial * kept

        # A hedge or a missing name leaves entailment undecided. The mention's score then gives the polarity.
        if wording.confirms or (wording.denies and wording.score < 0) or wording.guess >= 0.5:
            undecided *= 0.9 * _ramp(self._coverage[index], 0.25, 0.75)
        else:
            undecided *= (0.6 if wording.has_trigger else 0.3) * _ramp(self._coverage[index], 0.3, 0.8)
        if wording.score > -0.5:
            return support + undecided, denial
        mistaken = support * (0.9 if wording.has_trigger else 0.3) * _ramp(-wording.score, 0.0, 1.5)
        return support - mistaken, denial + undecided + mistaken

    def _relation(self, premise: str) -> Relation:
        """Entailment models take unrelated text for a contradiction, so one counts only beside the event's words.

        Without the trigger, as in "stays open" for "closes", the premise must also entail that the event is not true.
        A contradiction in a hedge that fails these tests is neutral.
        """
        entailment, neutral, contradiction = self.relations[premise, self.event]
        stems, others = _stems(premise), self._stems - self._trigger_stems
        nearness = max(self._covered_by(stems), 0.7 * len(others & stems) / max(len(others), 1))
        kept = _ramp(nearness, 0.2, 0.6)
        if second := self.relations.get((premise, self._negated_event)):
            kept *= max(_ramp(second.entailment, 0.15, 0.4), 0.4 if self._is_negative(premise) else 0.1)
        if "speculation" in self._cues(premise):
            neutral += (1 - kept) * contradiction
        return Relation(entailment, neutral, kept * contradiction)

    def _reply(self, index: int, answered: Claim, together: Relation) -> Claim | None:
        text, weight = self.texts[index], _OUTRIGHT * min(answered.support + answered.question + 0.3, 1.0)
        if answered.support + answered.question < 0.15:
            return None
        if self._denies(text):
            if _CONFIRMATION.search(text) and together.contradiction < 0.5:  # "would neither confirm nor deny it"
                return None
            doubt = 0.5 if answered.guess >= 0.3 else 0.85
            return Claim(index, denial=weight * (1 - doubt * together.entailment))
        if self._cues(text) or not _CONFIRMATION.search(text):  # "did not confirm it", "may confirm it"
            return None
        return Claim(index, support=weight * (1 - together.contradiction))


def _main_trigger(mentions: Sequence[Mention]) -> Mention | None:
    """The first of the most certain: in "The senate passed a bill to cut taxes", the passing is what is stated."""
    highest = max((abs(mention.score or 0) for mention in mentions), default=0.0)
    return next((mention for mention in mentions if abs(mention.score or 0) >= highest - 0.5), None)
