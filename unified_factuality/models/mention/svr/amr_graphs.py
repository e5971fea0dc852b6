"""The exchange with a user's AMR parser: the sentences that go out, and the aligned graphs that come back."""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from itertools import accumulate, chain, groupby
from pathlib import Path
from typing import Any

from unified_factuality.errors import UserError
from unified_factuality.store.reading import Folder, Store
from unified_factuality.textfiles import lines

Edge = tuple[str, str]  # a role, and the variable or constant at its other end


@dataclass(frozen=True)
class Graph:
    """`aligned` maps characters of the `squeezed` sentence to variables, so a parser may tokenise as it likes."""

    concepts: dict[str, str]
    parents: dict[str, list[Edge]]
    children: dict[str, list[Edge]]
    aligned: dict[int, str]


def squeezed(text: str) -> str:
    return "".join(text.split())


def sentences_to_parse(configs: str | Iterable[str], data: Folder = None) -> list[str]:
    """Each sentence of these configs that has a mention, once, with spaces between its tokens."""
    store, names = Store(data), [configs] if isinstance(configs, str) else configs
    documents = (document for config in names for document in store.documents(config))
    sentences = (document.sentences[mention.sentence] for document in documents for mention in document.mentions)
    return list(dict.fromkeys(" ".join((" ".join(s.tokens) or s.text).split()) for s in sentences))


def read_graphs(path: Path) -> dict[str, Graph]:
    """By the `squeezed` text of their sentences."""
    graphs = {key: graph for line, text in _blocks(path) for key, graph in _graphs(text, path, line)}
    if not any(graph.aligned for graph in graphs.values()):
        hint = "Have the aligner write the alignments into the graphs, as in (g / go-02~e.3)."
        raise UserError("the file has no graph with an aligned concept", path, hint=hint)
    return graphs


def _blocks(path: Path) -> Iterator[tuple[int, str]]:
    for is_blank, group in groupby(lines(path), key=lambda line: not line[1].strip()):
        block = list(group)
        if not is_blank and not all(text.lstrip().startswith("#") for _, text in block):
            yield block[0][0], "".join(text for _, text in block)


def _graphs(text: str, path: Path, line: int) -> Iterator[tuple[str, Graph]]:
    import penman
    from penman.models.amr import model

    try:
        decoded = list(penman.iterdecode(text, model=model))
    except penman.DecodeError as error:
        raise UserError(f"not a PENMAN graph: {error.message}", path, line + max(error.lineno or 1, 1) - 1) from error
    except RecursionError as error:
        raise UserError("the graph is nested too deeply", path, line) from error
    if not decoded:
        raise UserError("not a PENMAN graph", path, line)
    for graph in decoded:
        tokens = (graph.metadata.get("tok") or graph.metadata.get("snt") or "").split()
        if not tokens:
            raise UserError("the graph does not say its sentence in a `# ::tok` or `# ::snt` line", path, line)
        yield "".join(tokens), _indexed(graph, tokens, path, line)


def _indexed(source: Any, tokens: list[str], path: Path, line: int) -> Graph:
    from penman.surface import alignments

    graph = Graph({variable: str(concept) for variable, _, concept in source.instances()}, {}, {}, {})
    for parent, role, child in chain(source.edges(), source.attributes()):
        graph.children.setdefault(parent, []).append((role, str(child)))
        graph.parents.setdefault(str(child), []).append((role, parent))
    starts = [0, *accumulate(map(len, tokens))]
    for (variable, role, _), alignment in alignments(source).items():
        if max(alignment.indices) >= len(tokens):
            cause = f"the alignment {alignment} is outside the sentence's {len(tokens)} tokens, which count from 0"
            raise UserError(cause, path, line)
        for index in alignment.indices if role == ":instance" else ():
            graph.aligned.update(dict.fromkeys(range(starts[index], starts[index + 1]), variable))
    return graph
