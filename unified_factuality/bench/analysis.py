"""`--by`: the groups of items that are scored apart."""

from collections import defaultdict

from unified_factuality.bench.evaluation import Evaluation
from unified_factuality.errors import UserError
from unified_factuality.schema.records import Mention
from unified_factuality.tasks import TASKS
from unified_factuality.textfiles import field_name

MOST_GROUPS = 1000


def groups_of(evaluation: Evaluation, by: str) -> dict[str, set[str]]:
    """The ids in each group, by `phenomenon`, the gold `class`, or an attribute. An item can be in several groups."""
    task, wanted = TASKS[evaluation.task], field_name(by)
    items = [item for document in evaluation.documents for item in task.items(document)]
    classes = task.classes(evaluation.corpus.stored.recipe).names
    mentions = [item for item in items if isinstance(item, Mention)]
    attributes = {field_name(each.name): each.name for mention in mentions for each in mention.attributes or ()}
    choices = list(attributes.values())
    if classes:
        choices.insert(0, "class")
    if mentions:
        choices.insert(0, "phenomenon")

    if wanted in ("phenomenon", "phenomena") and mentions:
        groups = _by_phenomenon(evaluation, mentions)
    elif by in attributes.values() or wanted in attributes.keys() - {"class", "label"}:
        groups = _by_attribute(mentions, wanted)
    elif wanted in ("class", "label", "gold", "gold_class") and classes:
        groups = {name: {item.id for item in items if task.gold_class(item) == name} for name in classes}
    else:
        hint = f"Choose from {', '.join(choices)}." if choices else None
        raise UserError(f"the {task.name} task of {evaluation.corpus.name} cannot be scored by {by!r}", hint=hint)
    if len(groups) > MOST_GROUPS:
        raise UserError(f"{by} has {len(groups):,} values, past the limit of {MOST_GROUPS:,} groups")
    return {name: ids for name, ids in groups.items() if ids}


def _by_attribute(mentions: list[Mention], name: str) -> dict[str, set[str]]:
    """The largest group comes first."""
    groups: defaultdict[str, set[str]] = defaultdict(set)
    for mention in mentions:
        values = [attribute.value for attribute in mention.attributes or () if field_name(attribute.name) == name]
        for value in values or ["(not given)"]:
            groups[value].add(mention.id)
    return dict(sorted(groups.items(), key=lambda group: -len(group[1])))


def _by_phenomenon(evaluation: Evaluation, mentions: list[Mention]) -> dict[str, set[str]]:
    from unified_factuality.models.mention.rules.phenomena import PHENOMENA, phenomena

    found = phenomena(evaluation.documents)
    groups = {name: {mention.id for mention in mentions if name in found[mention.id]} for name in PHENOMENA}
    return groups | {"none of these": {mention.id for mention in mentions if not found[mention.id]}}
