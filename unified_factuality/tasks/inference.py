"""For each labelled mention, what it says for its document's class (Zhang et al., 2023)."""

from collections.abc import Container, Sequence

from msgspec.structs import replace

from unified_factuality.schema.labels import INFERENCES
from unified_factuality.schema.predictions import Prediction
from unified_factuality.schema.recipes import CorpusRecipe
from unified_factuality.schema.records import Document, Mention
from unified_factuality.tasks.metrics import Classes
from unified_factuality.tasks.task import TEXT_AND_LABELLED_MENTIONS, Item, Task


class InferenceTask(Task):
    name = "inference"
    unit = "mention"
    given = TEXT_AND_LABELLED_MENTIONS
    primary = "macro_f1"
    answer = "inference label"
    gold = "inference labels"
    whole_documents = True

    def items(self, document: Document) -> Sequence[Item]:
        return [mention for mention in document.mentions if mention.inference_label]

    def narrowed(self, document: Document, ids: Container[str]) -> Document:
        """The other mentions stay, since a model reads them all."""
        mentions = (m if m.id in ids else replace(m, inference_label=None) for m in document.mentions)
        return replace(document, mentions=tuple(mentions))

    def accepts(self, prediction: Prediction) -> bool:
        return prediction.label in INFERENCES

    def classes(self, recipe: CorpusRecipe) -> Classes:
        return Classes(INFERENCES)

    def gold_class(self, item: Item) -> str:
        assert isinstance(item, Mention)
        return str(item.inference_label)

    def error(self, item: Item, prediction: Prediction) -> float:
        return 1.0 if self.is_wrong(item, prediction) else 0.0
