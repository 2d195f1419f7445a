from kgstore.language.terms import terms
from kgstore.reports.communities.discussions import discussions_in
from kgstore.reports.communities.outline import chief_subjects
from kgstore.reports.communities.things import things_in
from tests.chats import word
from tests.reports.chats import read


def things(turns):
    return things_in(turns, discussions_in(turns))


def spellings(*wordings):
    mentioned = things([read(number, [wording]) for number, wording in enumerate(wordings)])
    return [name.text for name in mentioned.names.values()]


def test_numbers_speakers_and_sounds_are_no_things():
    idle = ["3", "3.5", "1,000", "10:30", "2024-03-01", "Ana", "Ana Ruiz", "Ruiz", "em", "nnn", "stuff"]
    assert spellings(*idle, "Python 3.5", "S3", "#659") == ["Python 3.5", "S3", "#659"]


def test_a_plural_is_the_same_thing_and_names_it():
    assert spellings("macro", "macro", "macros", "DSL", "DSLs") == ["macros", "DSLs"]


def test_a_hub_is_in_no_community_but_leads_the_outline_under_its_full_name():
    turns = [read(n, ["control", word(n)], f"The remote control has a {word(n)}.") for n in range(60)]
    mentioned = things(turns)
    assert mentioned.by_turn[0] == terms(word(0))
    assert chief_subjects(turns, mentioned)[0] == "remote control"


def test_a_frequent_noun_that_nobody_takes_up_is_no_subject():
    turns = [read(n, [word(n // 4), *["trick"] * (n % 10 == 0)]) for n in range(200)]
    assert "trick" not in things(turns).names
    assert "trick" in things(turns[:100]).names
