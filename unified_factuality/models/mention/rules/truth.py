"""The discrete truth values of the rules, and the tables that turn them into scores."""

from enum import IntEnum
from typing import NamedTuple


class Mode(IntEnum):
    """How a clause is put forward, from the firmest down. Of two that apply, the weaker holds."""

    FACT = 0
    PRESUPPOSED = 1  # taken for granted inside a clause that is no fact
    REPORTED = 2
    FUTURE = 3
    LIKELY = 4
    INTENDED = 5
    POSSIBLE = 6
    UNKNOWN = 7


class Truth(NamedTuple):
    """Whether an event is affirmed or denied, and how firmly."""

    positive: bool = True
    mode: Mode = Mode.FACT

    def __str__(self) -> str:
        return self.mode.name.lower() + ("+" if self.positive else "-")

    def under(self, context: "Truth") -> "Truth":
        return Truth(self.positive == context.positive, max(self.mode, context.mode))


FACT = Truth()
FALSE = Truth(False)
COUNTERFACTUAL = Truth(False, Mode.LIKELY)
UNKNOWN = Truth(True, Mode.UNKNOWN)

# Corpora disagree on what a plan or a report is worth. A table has the scores of the affirmed modes, in their order,
# and those of the negated ones.
TABLES: dict[str, tuple[tuple[float, ...], tuple[float, ...]]] = {
    # UW: how sure a reader is that the event did or will happen.
    "uw": ((3, 2.6, 2.9, 2.4, 2.2, 1.8, 1.4, 0.8), (-3, -2.6, -2.6, -2, -1, -0.6, -0.6, 0)),
    # MEANTIME by Table 1 of Stanovsky et al.: a fact is 3, what is uncertain 1.5, and what is still to come 0.5. A mode
    # has no time, so the intended and the possible, which mostly lie ahead, count as to come. The table has no unknown.
    "meantime": ((3, 3, 3, 0.5, 1.5, 0.5, 0.5, 0), (-3, -3, -3, -0.5, -1.5, -0.5, -0.5, 0)),
    # MEANTIME's 2017 release: certainty alone, whatever the time.
    "certainty": ((3, 3, 3, 3, 3, 3, 1.5, 0), (-3, -3, -3, -3, -1.5, -1.5, -0.75, 0)),
    # UDS-IH2: whether the event has happened.
    "happened": ((2.6, 2.25, 2.6, -2.25, 0, -1.5, -1.5, -1.5), (-2.25, -2.25, -2.25, -2.25, -1.5, -1.5, -1.5, -1.5)),
    # What the author is committed to: another's word or wish counts for little.
    "commitment": ((3, 2.5, 1, 2, 1, 0, 0.5, 0), (-3, -2.5, -1, -2, -1, -0.5, -0.5, 0)),
}


def score_of(truth: Truth, table: str) -> float:
    affirmed, negated = TABLES[table]
    return float((affirmed if truth.positive else negated)[truth.mode])
