"""Uniform Meaning Representation: a graph for each sentence, and modal edges that say who holds each event true."""

import re
from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from itertools import pairwise
from typing import Any

from unified_factuality.errors import UserError
from unified_factuality.readers.drafts import Draft, ReadDocument, Reading
from unified_factuality.readers.files import File
from unified_factuality.schema.records import Judgement, Sentence
from unified_factuality.text.languages import base_language
from unified_factuality.text.words import is_inside_word, is_unspaced
from unified_factuality.textfiles import lines

SUFFIXES = (".umr",)

_AUTHOR = "author"
_UNSPECIFIED = "unspecified"
_ONLY_OTHERS = "no-author-edge"
_BLOCK = re.compile(
    r"^ *Words:(?P<words>[^\n]*).*?# *sentence level graph:(?P<graph>.*?)"
    r"# *alignment:(?P<alignment>.*?)# *document level annotation:(?P<relations>.*)",
    re.DOTALL | re.MULTILINE | re.IGNORECASE,
)
_MODAL_LIST = re.compile(r":modal\s*\((.*?)(?=:coref|:temporal|\Z)", re.DOTALL)
_TRIPLE = re.compile(r"\(\s*([^\s()]+)\s+:([^\s()]+)\s+([^\s()]+)\s*\)")


@dataclass(eq=False)
class _Node:
    """A node of a sentence's graph. `edges` holds the modal edges that lead to it, as parent and strength."""

    variable: str
    concept: str
    roles: dict[str, Any]
    tokens: tuple[int, ...]
    name: str
    edges: list[tuple["_Node | str", str]] = field(default_factory=list)


@dataclass
class _Block:
    """A sentence with its annotation."""

    line: int
    words: tuple[str, ...]
    nodes: dict[str, _Node]
    modal_triples: list[tuple[str, str, str]]


def recognises(file: File) -> bool:
    return file.suffix == ".umr" or b"# sentence level graph:" in file.head


def read(files: Sequence[File], reading: Reading) -> Iterator[ReadDocument]:
    for file in files:
        with reading.item(file, mentions=0):
            yield _document(file, reading)


def _document(file: File, reading: Reading) -> ReadDocument:
    blocks = [_block(line, text, file) for line, text in _block_texts(file, reading.options.encoding)]
    draft = Draft(reading, file.path.stem, file, None, split=reading.split(file, by_name=False))
    unspaced = any(is_unspaced(word[0]) for block in blocks for word in block.words)
    if not blocks or (base_language(reading.recipe.configs[draft.config].language) == "zh" and not unspaced):
        raise UserError(f"found no sentences in the language of {draft.config}", file.path)
    reading.tallies[draft.config]["modal edges that name no node"] += _attach_edges(blocks)
    for index, block in enumerate(blocks):
        text = _running_text(block.words) if unspaced else " ".join(block.words)
        draft.sentences.append(Sentence(str(index + 1), text, block.words, exhaustive=reading.recipe.exhaustive))
        events: defaultdict[tuple[int, ...], list[_Node]] = defaultdict(list)
        for node in block.nodes.values():
            if ":aspect" in node.roles:
                events[node.tokens].append(node)
        draft.leave_out("aligned to no word", len(events.pop((), [])), index)
        for tokens in sorted(events):
            with reading.item(file, config=draft.config):
                _add_mention(draft, events[tokens], index, file, block.line, reading)
    return draft.finish()


def _block_texts(file: File, encoding: str | None) -> Iterator[tuple[int, str]]:
    start, block = 1, list[str]()
    for line, text in lines(file.path, encoding=encoding):
        if text.lstrip().startswith("#" * 20):
            if block:
                yield start, "".join(block)
            start, block = line, []
        elif text.strip() and (block or not text.startswith("#")):
            block.append(text)
    if block:
        yield start, "".join(block)


def _block(line: int, text: str, file: File) -> _Block:
    import penman

    if not (parts := _BLOCK.search(text)) or text.count("Words:") > 1:
        cause = "the sentence needs Words, a graph, an alignment and a document level annotation, once each"
        raise UserError(cause, file.path, line)
    words = tuple(parts["words"].split())
    aligned = {}
    for variable, ranges in re.findall(r"(\S+?) *:(.*)", parts["alignment"]):
        pairs = re.findall(r"(?<![-\d])([1-9]\d{0,8}) *- *(\d{1,9})", ranges)  # 0-0 and -1--1 are unaligned
        if not all(int(first) <= int(last) <= len(words) for first, last in pairs):
            raise UserError(f"{variable} is aligned outside the sentence's {len(words)} words", file.path, line)
        aligned[variable] = tuple(sorted({at for first, last in pairs for at in range(int(first) - 1, int(last))}))
    try:
        graph = penman.parse(parts["graph"]).nodes() if parts["graph"].strip() else []
    except (penman.DecodeError, RecursionError) as error:
        raise UserError("the sentence's graph is not in PENMAN notation", file.path, line) from error
    nodes: dict[str, _Node] = {}
    for variable, branches in reversed(graph):  # a node's children come before it
        roles, tokens = dict(branches), aligned.get(variable, ())
        concept = roles.get("/") or variable
        name = _proper_name(roles) or _running_text([words[token] for token in tokens])
        if concept == "and":
            members = [part[0] for role, part in branches if role.startswith(":op") and isinstance(part, tuple)]
            name = " & ".join(nodes[member].name for member in members if member in nodes)
        nodes[variable] = _Node(variable, concept, roles, tokens, name or concept)
    triples = _TRIPLE.findall(" ".join(_MODAL_LIST.findall(parts["relations"])))
    return _Block(line, words, dict(reversed(nodes.items())), triples)


def _proper_name(roles: dict[str, Any]) -> str:
    if isinstance(roles.get(":name"), tuple):
        roles = dict(roles[":name"][1])
    if roles.get("/") != "name":
        return ""
    parts = [part for role, part in roles.items() if role.startswith(":op") and isinstance(part, str)]
    return _running_text([word for part in parts for word in part.strip('"').split()])


def _running_text(words: Sequence[str]) -> str:
    """Without spaces, except between two words of a script that has them."""
    text = "".join(words[:1])
    for before, word in pairwise(words):
        text += f" {word}" if is_inside_word(before[-1] + word[0], 1) else word
    return text


def _attach_edges(blocks: list[_Block]) -> int:
    """Gives each node its modal edges, which may stand under any sentence. Counts those that name no node."""
    everywhere = {variable: node for block in reversed(blocks) for variable, node in block.nodes.items()}
    dangling = 0
    for block in blocks:
        nodes = everywhere | block.nodes  # a few variables are used in two sentences
        for parent, strength, child in dict.fromkeys(block.modal_triples):
            if parent == "root":
                continue
            if child in nodes and (parent in nodes or parent in (_AUTHOR, "null-conceiver")):
                nodes[child].edges.append((nodes.get(parent, parent), strength.lower()))
            elif child != "null-conceiver":
                dangling += 1
    return dangling


def _add_mention(draft: Draft, events: list[_Node], sentence: int, file: File, line: int, reading: Reading) -> None:
    """One mention for the events that are aligned to the same words, if the author's value is beyond doubt."""
    valued = [event for event in events if event.edges]
    draft.leave_out("no modal edge", len(events) - len(valued), sentence)
    if not valued:
        return
    event, words = valued[0], draft.sentences[sentence].tokens
    word = words[event.tokens[0]]
    if words.index(word) == event.tokens[0] and words.count(word) > len(valued) and len(event.tokens) == 1:
        # The release's alignments take the first of two equal words, whichever of them is meant.
        draft.leave_out("aligned to the first of several equal words", len(valued), sentence)
        return
    strengths = {strength for other in valued for strength in _author_strengths(other)}
    if len(strengths) > 1:
        draft.leave_out("the author has two values for its word", len(valued), sentence)
        return
    author = reading.judgement(strengths.pop(), file, line)
    if author.score > 0 and any(other.roles.get(":polarity") == "-" for other in valued):
        draft.leave_out("negated in the graph, but affirmed by the modal edge", len(valued), sentence)
        return
    others: list[Judgement] = []
    for parent, strength in event.edges:
        if parent != _AUTHOR and strength != _UNSPECIFIED:
            others.append(reading.judgement(strength, file, line, source=_source_chain(parent)))
    draft.leave_out("aligned to the word of another event", len(valued) - 1, sentence)
    attributes = [("concept", event.concept)]
    if isinstance(event.roles[":aspect"], str):
        attributes.append(("aspect", event.roles[":aspect"]))
    draft.mention(
        f"{sentence + 1}.{event.variable}",
        sentence,
        author.native_label,
        line,
        tokens=event.tokens,
        attributes=attributes,
        judgements=[author, *dict.fromkeys(others)] if others else (),
    )


def _author_strengths(event: _Node) -> set[str]:
    """The author does not commit to an event that hangs only from a source, or from a word such as "must"."""
    if own := {strength for parent, strength in event.edges if parent == _AUTHOR}:
        return own
    return {_UNSPECIFIED if all(strength == _UNSPECIFIED for _, strength in event.edges) else _ONLY_OTHERS}


def _source_chain(source: _Node | str) -> list[str]:
    """The names of a source and of those who cite it, the outermost first."""
    chain: list[_Node | str] = [source]
    while isinstance(chain[0], _Node):
        parents = [parent for parent, _ in chain[0].edges if parent not in chain]
        if not parents or _AUTHOR in parents:
            break
        chain.insert(0, parents[0])
    return [holder.name if isinstance(holder, _Node) else holder for holder in chain]
