import pytest

from kgstore.graph.read.catalog import Catalog, CatalogEntry, Group
from kgstore.language.terms import stems
from kgstore.search.titles import Titles

NAMED = {"a": "#billing-alerts", "b": "Billing review, spring budget", "c": "The", "d": "Café plans"}
LISTED = {key: CatalogEntry("", title, " ".join(stems(title)), True, 1, "") for key, title in NAMED.items()}
FILTERED_OUT = {"e": LISTED["a"]}
TITLES = Titles(Catalog({"00": Group(None, LISTED), "01": Group(None, FILTERED_OUT)}), NAMED)


@pytest.mark.parametrize(
    ("question", "conversations", "words"),
    [
        ("What was said in billing-alerts?", {"a": 1.0}, "billing alerts"),
        ("Who reviewed billing?", {"a": 0.5, "b": 0.5}, "billing review"),
        ("What is the budget?", {}, ""),
        ("What is the CAFE's plan for the budget?", {"d": 1.0}, "cafe plan"),
        ("The?", {}, ""),
    ],
)
def test_a_question_calls_a_conversation_by_at_least_half_of_its_title(question, conversations, words):
    assert TITLES.among(stems(question)) == (conversations, frozenset(stems(words)))
