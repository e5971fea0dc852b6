"""A class for each document's event: from its labelled mentions, or end to end from its text."""

from collections.abc import Sequence

from unified_factuality.schema.records import Document
from unified_factuality.tasks.task import TEXT_AND_LABELLED_MENTIONS, Item, Task


class DocumentTask(Task):
    name = "document"
    unit = "document"
    given = TEXT_AND_LABELLED_MENTIONS
    primary = "macro_f1"
    gold = "document labels"
    can_run_end_to_end = True
    whole_documents = True

    def items(self, document: Document) -> Sequence[Item]:
        return [] if document.label is None else [document]
