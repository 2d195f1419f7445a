import pytest

from kgstore.language.extraction.mentions.extract import MAX_MENTIONS
from kgstore.model import Turn


@pytest.fixture
def named(extractor):
    """The mentions of Ana's turn by wording, after turns given as `Name: text`."""

    def extract(text, *before, **fields):
        context = [Turn(speaker=name, text=words) for name, words in (line.split(": ", 1) for line in before)]
        (extracted,) = extractor.extract([(Turn(speaker="Ana", text=text, **fields), context)])
        return {mention.wording: mention for mention in extracted.mentions}

    return extract


@pytest.mark.parametrize("role", ["person", "assistant"])
@pytest.mark.parametrize(
    ("text", "wording", "kind"),
    [
        ("Priya owns the billing service.", "Priya", "person"),
        ("Ask Dr. Okafor about it", "Dr. Okafor", "person"),
        ("@tomas can you look?", "tomas", "person"),
        ("My sister Lena called.", "Lena", "person"),
        ("I work at Globex.", "Globex", "organisation"),
        ("She studied at the University of Ghent.", "University of Ghent", "organisation"),
        ("We live in Ulm.", "Ulm", "place"),
        ("Is it cold on Lake Michigan?", "Lake Michigan", "place"),
        ("We watched Isle of the Dead.", "Isle of the Dead", "thing"),
        ("Does OLake Fusion compact the tables?", "OLake Fusion", "thing"),
        ("We run Postgres 15.", "Postgres 15", "thing"),
        ("I know C++ and Node.js.", "C++", "thing"),
        ("is kubernetes down again?", "kubernetes", "topic"),
        ("Restart the billing service", "billing service", "topic"),
        ("See OPS-1412.", "OPS-1412", "ticket"),
        ("It was fixed by PR 659.", "#659", "ticket"),
        ("https://example.com/acme/ledger/pull/659", "#659", "ticket"),
        ("Shipped in v0.9.0!", "v0.9.0", "version"),
        ("Fixed in chart version 1.4.2", "1.4.2", "version"),
        ("The docs (https://example.com/a?b=1).", "https://example.com/a?b=1", "link"),
        ("Call `retry_later(3)` there", "retry_later", "code"),
        ("it is in src/app.py now", "src/app.py", "code"),
        ("```\nimport numpy as np\n```", "numpy", "code"),
        ("## Grafana\n- slow panels", "Grafana", "thing"),
        ("> who runs Grafana?", "Grafana", "thing"),
        ("我们用Redis做缓存", "Redis", "thing"),
    ],
)
def test_a_turn_mentions_what_it_names(named, role, text, wording, kind):
    mention = named(text, role=role)[wording]
    assert (mention.kind, mention.times) == (kind, 1)


@pytest.mark.parametrize(
    ("text", "whole", "part"),
    [
        ("the Acme Ledger pod restarted", "Acme Ledger", "Ledger"),
        ("use `scribble/manual` for that", "scribble/manual", "scribble"),
        ("we start it with docker-compose", "docker-compose", "docker"),
        ("https://example.com/acme/ledger", "https://example.com/acme/ledger", "ledger"),
    ],
)
def test_a_name_inside_a_longer_one_is_mentioned_too(named, text, whole, part):
    mentions = named(text)
    assert (mentions[whole].times, mentions[part].times) == (1, 0)


@pytest.mark.parametrize(
    "text",
    [
        "Thanks, that's great!",
        "ok lol, fwiw I dunno",
        "See you on Monday or in March",
        "feat: fix it",
        "nice :slightly_smiling_face:",
        "e.g. this and/or that",
    ],
)
def test_small_talk_mentions_nothing(named, text):
    assert named(text) == {}


def test_a_handle_does_not_run_into_the_name_after_it(named):
    assert list(named("@Ben Python is slow")) == ["Ben", "Python"]
    assert "Ben Stone" in named("@Ben Stone is it slow?", "Ben Stone: Hi")


def test_a_speaker_whose_name_is_a_small_word_is_mentioned(named):
    assert named("Ask Will, he will know", "Will Hart: Hi")["Will"].kind == "person"


def test_a_word_is_a_name_where_the_turns_before_write_it_as_one(named):
    assert "harvest" not in named("(does harvest work?)")
    assert "harvest" in named("(does harvest work?)", "Ben: We log our hours in Harvest.")


def test_each_name_comes_once_in_order_with_its_count(named):
    mentions = named("We use Redis, not Kafka. redis is simpler.")
    assert [(mention.wording, mention.times) for mention in mentions.values()] == [("Redis", 2), ("Kafka", 1)]


def test_a_turn_with_given_assertions_also_mentions_their_ends(named):
    mentions = named(
        "She directed Zorblat.", assertions=[("Ines Vidal", "direct", "Zorblat"), ("Ana", "like", "tea")]
    )
    assert list(mentions) == ["Zorblat", "Ines Vidal", "tea"]


def test_a_turn_has_a_bounded_number(named):
    assert len(named(" ".join(f"OPS-{number}," for number in range(1, 3_000)))) == MAX_MENTIONS


def test_greetings_and_emoji_codes_are_not_mentioned(named):
    assert list(named("Hiya Guys, Welcome! Greetings from Oslo:tada: :+1::skin-tone-2: Kind Regards")) == [
        "Oslo"
    ]


@pytest.mark.parametrize("text", ["Okay, thank you, Joram.", "And now, Joram, do you want to start?"])
def test_somebody_who_is_addressed_is_a_person(named, text):
    assert named(text)["Joram"].kind == "person"
