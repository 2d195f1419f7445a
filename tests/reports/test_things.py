from kgstore.language.terms import terms
from kgstore.reports.outline import subjects_of
from kgstore.reports.strands import strands_in
from kgstore.reports.things import mentions_in
from tests.chats import word
from tests.reports.chats import read


def things(turns):
    return mentions_in(turns, strands_in(turns))


def spellings(*wordings):
    found = things([read(number, [each]) for number, each in enumerate(wordings)])
    return [each.text for each in found.wordings.values()]


def test_numbers_speakers_and_sounds_are_no_things():
    idle = ["3", "3.5", "1,000", "10:30", "2024-03-01", "Ana", "Ana Ruiz", "em", "nnn", "stuff"]
    assert spellings(*idle, "Python 3.5", "S3", "#659") == ["Python 3.5", "S3", "#659"]


def test_a_plural_is_the_same_thing_and_names_it():
    assert spellings("macro", "macro", "macros", "DSL", "DSLs") == ["macros", "DSLs"]


def test_a_hub_is_in_no_community_but_leads_the_outline_under_its_full_name():
    turns = [read(n, ["control", word(n)], f"The remote control has a {word(n)}.") for n in range(60)]
    found = things(turns)
    assert found.by_turn[0] == terms(word(0))
    assert subjects_of(turns, found)[0] == "remote control"


def test_a_frequent_noun_that_nobody_takes_up_is_no_subject():
    turns = [read(n, [word(n // 4), *["trick"] * (n % 10 == 0)]) for n in range(200)]
    assert "trick" not in things(turns).wordings
    assert "trick" in things(turns[:100]).wordings
