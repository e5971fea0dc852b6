import pytest
from msgspec.structs import replace

from tests.baselines.building import clause, marked, needs_spacy
from unified_factuality.errors import UserError
from unified_factuality.models.mention.rules.phenomena import PHENOMENA, phenomena

EXAMPLES = {
    "Ann [sold] the house.": set(),
    "Ann did not [sell] the house.": {"negation"},
    "Ann did not eat or [drink].": {"negation"},
    "Ann did not call the man who [sold] the house.": set(),
    "Ann might [sell] the house.": {"modal"},
    "Ann could not [sell] the house.": {"modal", "negation"},
    "If Ann [sells] the house, we will move.": {"conditional"},
    "If Ann sells the house, we will [move].": {"conditional", "future"},
    "Did Ann [sell] the house?": {"question"},
    "Bob said that Ann [sold] the house.": {"reported speech"},
    "Bob [said] that Ann will not sell the house.": set(),
    "Ann will [sell] the house.": {"future"},
    "Ann is going to [sell] the house.": {"future"},
    "Ann did not manage to [sell] the house.": {"embedding verb", "negation"},
    "Bob said that Ann hopes to [sell] the house.": {"embedding verb", "reported speech"},
    "The [sale] surprised us.": {"nominal event"},
    "There was no [sale].": {"nominal event", "negation"},
}


@needs_spacy
def test_each_mention_gets_the_phenomena_that_reach_it():
    found = phenomena([marked(text, name=str(number)) for number, text in enumerate(EXAMPLES)])
    assert dict(zip(EXAMPLES, found.values(), strict=True)) == EXAMPLES
    assert set().union(*found.values()) == set(PHENOMENA)


def test_another_language_is_refused():
    with pytest.raises(UserError, match="t/0 is in nl"):
        phenomena([replace(clause("go", 1), language="nl")])
