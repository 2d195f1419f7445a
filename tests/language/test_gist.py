import pytest

from kgstore.language.gist import gist, keywords
from kgstore.language.nicknames import nicknames_in


@pytest.mark.parametrize(
    ("text", "read"),
    [
        ("Well... I don't know, do you?", "Well I don't know do you ?"),
        ("(map add1 (map sub1 xs))", "map add1 sub1 xs"),
        ("See https://example.org/en/docs/reference/threads.html#top now", "See threads html top now"),
        ("Fixed in 9f86d081884c7d659a2f", "Fixed in 9f86d0"),
        (
            "昨日は黒猫を見た。とても可愛かったので写真をたくさん撮りました",
            "昨日は黒猫を見た とても可愛かったので写真をたくさん撮りました",
        ),
        (":-)", ":-)"),
    ],
)
def test_the_gist_keeps_the_words_and_is_never_empty(text, read):
    assert gist(text) == read


def test_keywords_are_the_first_content_words():
    assert keywords("## Step 1\n- **Bake** the bread, then cool the bread.") == "Step Bake bread cool"
    assert len(keywords(" ".join(f"w{number}" for number in range(99))).split()) == 20
    assert keywords("It is.") == "It is"


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("Thanks, Mel! My sister Jo is here.", ["jo", "mel"]),
        ("You can call me Ace.", ["", "ace"]),
        ("Don't call me Bob", ["bob"]),
        ("Mel took the car.", []),
    ],
)
def test_a_turn_is_tagged_with_the_words_that_it_uses_as_names(text, expected):
    assert nicknames_in(text) == expected
