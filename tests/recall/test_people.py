import io
from datetime import UTC, date, datetime
from itertools import permutations

import pytest

from kgstore.graph.read.view import ViewReads
from kgstore.language.speaker_refs import SpeakerRef, accounts
from kgstore.language.terms import words
from kgstore.model import Conversation, Turn
from kgstore.recall.show import assertions_of
from tests.chats import corpus_of
from tests.mails import mail, mbox

MEL = "Melanie Ortiz"


def turn(number, line):
    """From "Speaker#id: text | subject, relation, value"."""
    who, _, rest = line.partition(": ")
    speaker, _, speaker_id = who.partition("#")
    text, *assertions = rest.split(" | ")
    return Turn(
        id=str(number),
        speaker=speaker,
        speaker_id=speaker_id or None,
        text=text,
        at=datetime(2024, 3, number, tzinfo=UTC),
        assertions=[triple.split(", ") for triple in assertions],
    )


def chat(*lines, id="chat"):
    return Conversation(id=id, turns=[turn(number, line) for number, line in enumerate(lines, 1)])


def speak(*speakers, id="chat"):
    return chat(*(f"{speaker}: Noted." for speaker in speakers), id=id)


def to_mel(*lines):
    return chat(f"{MEL}: The build is fixed.", *lines)


def by_mel(text):
    return chat(f"{MEL}: {text}", "Bo: Noted.")


def owners(store):
    return corpus_of(store.owner_view()).people


def readers(store, reader):
    return corpus_of(store.view(reader)).people


def called(people, name):
    return [person.name for person in people.called(words(name))]


THANKED = to_mel("Bo: Thanks, Mel!")
CHEN = chat("Kim: Melanie Chen runs the lab. | Melanie Chen, run, lab", id="lab")

# A story: its conversations, its aliases ("A = B" or "A / B"), a name, and everyone whom that stands for.
JOINED = {
    "case and accents": ([speak("José Núñez", "José Núñez", "JOSE NUNEZ")], [], "jose nunez", ["José Núñez"]),
    "first name": ([speak(MEL, "Bo")], [], "Melanie's", [MEL]),
    "first name after a title": ([speak("Dr. Sam Lee")], [], "Sam", ["Dr. Sam Lee"]),
    "first name after a comma": ([speak("Lee, Sam")], [], "Sam", ["Lee, Sam"]),
    "double first name": ([speak("Mary-Jane Watts")], [], "Mary-Jane", ["Mary-Jane Watts"]),
    "her own name with an initial": (
        [to_mel("Bo: Signed. | Melanie J. Ortiz, sign, lease")],
        [],
        "Melanie",
        [MEL],
    ),
    "call me": ([by_mel("Hi all, I'm Melanie, but you can call me Mel.")], [], "Mel", [MEL]),
    "go by": ([by_mel("i go by mel btw")], [], "Mel", [MEL]),
    "a namesake kept apart": ([speak(MEL), CHEN], ["Melanie / Melanie Chen"], "Melanie", [MEL]),
    "a claim need be no short form": ([by_mel('Everyone calls me "Ace".')], [], "Ace", [MEL]),
    "a claim beats a mere fit": ([by_mel("Call me Mel."), speak("Melvin", id="b")], [], "Mel", [MEL]),
    "thanked after her turn": ([to_mel("Bo: Thanks, Mel!", "Kim: Lunch?")], [], "Mel", [MEL]),
    "greeted before her turn": ([chat("Kim: Lunch?", "Bo: hey mel", f"{MEL}: Hi.")], [], "Mel", [MEL]),
    "only she can be meant": ([to_mel("Bo: Good.", "Bo: Mel, can you ship it?")], [], "Mel", [MEL]),
    "listed short form": ([chat("Robert Diaz: Done.", "Bo: Great job, Bob!")], [], "Bob", ["Robert Diaz"]),
    "nickname and surname": ([to_mel("Bo: Thanks, Mel! | Mel Ortiz, fix, build")], [], "Mel Ortiz", [MEL]),
    "rename": ([speak("Kim Park#U1", "kp#U1")], [], "kp", ["Kim Park"]),
    "two services": ([speak("Sam#U1", id="slack:a"), speak("Sam#77", id="discord:b")], [], "Sam", ["Sam"]),
    "no id joins the only id": ([speak("Sam#U1"), speak("Sam", id="b")], [], "Sam", ["Sam"]),
    "a namesake by id": ([speak("Sam#U1", "Sam#U2")], [], "Sam (U2)", ["Sam (U2)"]),
    "aliased speakers": ([speak(MEL, "mo")], [f"mo = {MEL}"], "mo", [MEL]),
    "a chain of aliases": ([speak(MEL)], ["Ace = Boss Lady", f"boss lady = {MEL}"], "Ace", [MEL]),
    "alias of a first name": ([speak(MEL, "mo")], ["mo = Melanie"], "mo", [MEL]),
    "alias of two who never speak": ([speak("Bo")], ["Bob = Robert"], "Bob", ["Robert"]),
    "alias settles a first name": ([speak("Sam Lee", "Sam Ortiz")], ["Sam = Sam Lee"], "Sam", ["Sam Lee"]),
    "apart settles a first name": ([speak("Sam Lee", "Sam Ortiz")], ["Sam / Sam Lee"], "Sam", ["Sam Ortiz"]),
}
NOT_JOINED = {
    "nobody": ([speak(MEL)], [], "Zed", []),
    "two ids": ([speak("Sam#U1", "Sam#U2")], [], "Sam", ["Sam (U1)", "Sam (U2)"]),
    "two ids and none": (
        [speak("Sam#U1", "Sam#U2", "Sam")],
        [],
        "Sam",
        ["Sam (U1)", "Sam (U2)", "Sam (no id)"],
    ),
    "one id in two services": (
        [speak("Ana#1", id="slack:a"), speak("Bo#1", id="discord:b")],
        [],
        "Bo",
        ["Bo"],
    ),
    "two surnames": ([speak("Sam Lee", "Sam Ortiz")], [], "Sam", ["Sam Lee", "Sam Ortiz"]),
    "with and without a surname": ([speak("Sam", "Sam Lee")], [], "Sam", ["Sam", "Sam Lee"]),
    "a namesake who never speaks": ([speak(MEL), CHEN], [], "Melanie", [MEL, "Melanie Chen"]),
    "that namesake in full": ([speak("Melanie"), CHEN], [], "Melanie Chen", ["Melanie Chen"]),
    "a first name that is a stop word": (
        [chat("Will Ito: Will Smith acts. | Will Smith, act in, films")],
        [],
        "Will",
        ["Will Ito", "Will Smith"],
    ),
    "a bot has no first name": ([speak("Release Bot")], [], "release", []),
    "a prefix alone": ([speak(MEL, "Bo")], [], "Mel", []),
    "talked about": ([to_mel("Bo: Hey, Mel from accounting called.")], [], "Mel", []),
    "in a list": ([to_mel("Bo: I invited Kim, Ana, Mel.")], [], "Mel", []),
    "a dog": ([THANKED, chat("Kim: I walked my dog Mel.", id="b")], [], "Mel", []),
    "a sister": ([by_mel("Call me Mel."), chat("Kim: Mel is my sister.", id="b")], [], "Mel", []),
    "another speaker is called that": ([THANKED, speak("Mel Brook", id="b")], [], "Mel", ["Mel Brook"]),
    "another speaker fits": ([THANKED, speak("Melvin", id="b")], [], "Mel", []),
    "a famous Mel": ([THANKED, chat("Kim: A film. | Mel Gibson, direct, film", id="b")], [], "Mel", []),
    "two claims": ([chat(f"{MEL}: Call me Ace.", "Bo: I go by Ace.")], [], "Ace", []),
    "another is addressed so": (
        [by_mel("Call me Mel."), chat("Melvin: Done.", "Kim: Thanks, Mel!", id="b")],
        [],
        "Mel",
        [],
    ),
    "far from her turn": ([to_mel("Kim: Lunch?", "Bo: Thanks, Mel!")], [], "Mel", []),
    "she greets a Mel": ([to_mel("Bo: Thanks, Mel!", f"{MEL}: Hi Mel!")], [], "Mel", []),
    "no short form": ([to_mel("Bo: Thanks, Ace!")], [], "Ace", []),
    "a form of address": ([chat("Brooke: Done.", "Bo: Thanks, bro!")], [], "bro", []),
    "refused": ([to_mel("Bo: Thanks, Mel!", f"{MEL}: Don't call me Mel.")], [], "Mel", []),
    "quoted": ([by_mel('The waiter said "Welcome. Call me Ace."')], [], "Ace", []),
    "a day": ([by_mel("Call me Monday.")], [], "Monday", []),
    "a ride": ([by_mel("I go by Uber.")], [], "Uber", []),
    "an idiom": ([by_mel("Call me Sentimental, but I kept it.")], [], "Sentimental", []),
    "nickname kept apart": ([THANKED], ["Mel / Melanie"], "Mel", []),
    "first name kept apart": ([speak(MEL)], [f"Melanie / {MEL}"], "Melanie", []),
    "rename kept apart": ([speak("Kim Park#U1", "kp#U1")], ["kp / Kim Park"], "kp", ["kp"]),
    "apart breaks a chain": (
        [speak("Al", "Cy Young")],
        ["Al = Bee", "Bee = Cy Young", "Al / Cy Young"],
        "Al",
        ["Al"],
    ),
    "alias corrects a guess": (
        [speak("Sam Lee", "Samuel Diaz")],
        ["Sam = Samuel Diaz"],
        "Sam Lee",
        ["Sam Lee"],
    ),
    "alias of two namesakes": ([speak("Sam#U1", "Sam#U2")], ["Sam = Red"], "Red", ["Sam (U1)", "Sam (U2)"]),
}
STORIES = JOINED | NOT_JOINED


@pytest.fixture(scope="module")
def stories(new_store):
    """One space with a reader for each story, so every other story is there to leak into it."""
    told = {
        story: [talk.model_copy(update={"id": f"{talk.id} {story}"}) for talk in conversations]
        for story, (conversations, *_) in STORIES.items()
    }
    store = new_store()
    store.ingest(*(talk for conversations in told.values() for talk in conversations))
    for story, conversations in told.items():
        store.grant(story, *(talk.id for talk in conversations))
    return store


@pytest.mark.parametrize("story", STORIES)
def test_who_a_name_stands_for(stories, story):
    _, aliases, name, expected = STORIES[story]
    for alias in aliases:
        stories.alias(*alias.replace(" / ", " = ").split(" = "), apart=" / " in alias, readers=story)
    assert called(readers(stories, story), name) == expected


def test_a_person_is_the_same_by_any_name_whatever_was_asked_first(stories):
    story = "thanked after her turn"
    persons = set()
    for names in permutations(["Mel", "Melanie", MEL]):
        stories._index_cache.clear(stories._space.keys.space)
        persons.update(person for name in names for person in readers(stories, story).called(words(name)))
    assert [person.names for person in persons] == [{"Mel", "Melanie", MEL}]


def test_namesakes_keep_their_own_turns(store):
    store.ingest(speak("Sam#U1", "Sam#U2", "Sammy#U2"))
    first, second = owners(store).called(["sam"])
    turns = [("Sam", "U1"), ("Sam", "U2"), ("Sammy", "U2"), ("Sam", None)]
    assert [first.spoke(*author) for author in turns] == [True, False, False, False]
    assert [second.spoke(*author) for author in turns] == [False, True, True, False]


def test_who_the_subject_of_a_support_is(store):
    store.ingest(
        chat("Sam#U1: . | Sam, like, own tea", "Sam#U2: . | Sam, like, own jam", "Bo: . | Sam, like, either"),
        chat("Sam#U2: Hi.", "Bo: . | Sam, like, present | Zed, like, unknown", id="pair"),
        chat("Bo: . | Sam, like, absent", id="alone"),
        chat(f"{MEL}: . | Melanie, like, other", "Bo: . | Melanie, like, listener", id="ortiz"),
        chat(f"{MEL}: Hi.", "Bo: . | Melanie Chen, like, stranger | Melanie, like, both", id="chen"),
    )
    corpus = corpus_of(store.owner_view())
    people, edges = corpus.people, assertions_of(corpus, {"Sam", "Zed", "Melanie", "Melanie Chen"}, 100)
    meant = {edge.value: people.meant(edge.subject, edge.supports[0], edge.conversation) for edge in edges}
    assert {value: person and person.name for value, person in meant.items()} == {
        "own tea": "Sam (U1)",
        "own jam": "Sam (U2)",
        "present": "Sam (U2)",
        "listener": MEL,
        "stranger": "Melanie Chen",
        **dict.fromkeys(["either", "unknown", "absent", "other", "both"]),
    }


@pytest.mark.parametrize(
    ("readable", "hidden"),
    [
        (speak(MEL, "Bo"), chat(f"{MEL}: Call me Mel.", id="hidden")),
        (THANKED, chat("Kim: I walked my dog Mel.", id="hidden")),
        (THANKED, CHEN),
        (speak("Sam#U1"), speak("Sam#U2", "Sammy#U1", id="hidden")),
    ],
)
def test_hidden_and_forgotten_conversations_change_nobody(store, other_store, readable, hidden):
    def everyone(people):
        return [
            people.called(words(name)) for name in ("Mel", "Melanie", MEL, "Melanie Chen", "Sam", "Sammy")
        ]

    store.ingest(readable, readers="ben")
    store.ingest(hidden)
    other_store.ingest(readable)
    assert everyone(owners(store)) != everyone(owners(other_store))
    assert everyone(readers(store, "ben")) == everyone(owners(other_store))
    store.forget(conversation=hidden.id)
    assert everyone(owners(store)) == everyone(owners(other_store))


def test_what_is_said_later_does_not_count_earlier(store):
    store.ingest(to_mel("Bo: Thanks, Mel!", "Bo: She left. | Melanie Chen, leave, lab"))
    on = {day: corpus_of(store.owner_view(), date(2024, 3, day)).people for day in (1, 2, 3)}
    assert [called(on[day], "Mel") for day in on] == [[], [MEL], [MEL]]
    assert [called(on[day], "Melanie") for day in on] == [[MEL], [MEL], [MEL, "Melanie Chen"]]


def test_an_alias_reaches_only_its_readers_until_it_is_removed(store):
    def told():
        views = (owners(store), readers(store, "ana"), readers(store, "ben"))
        return [called(people, "Ace") == [MEL] for people in views]

    store.ingest(speak(MEL), readers="everyone")
    store.alias("Ace", MEL, readers="ana")
    assert told() == [True, True, False]
    store.alias("Ace", MEL, readers="ana", remove=True)
    assert told() == [True, False, False]
    store.alias("Ace", MEL, remove=True)
    assert told() == [False, False, False]


@pytest.mark.parametrize(("forgotten", "kept"), [(MEL, "mo"), ("mo", MEL)])
def test_an_alias_is_forgotten_with_either_name(store, forgotten, kept):
    store.ingest(speak(MEL, "mo"))
    store.alias("mo", MEL)
    store.forget(speaker=forgotten)
    assert called(owners(store), forgotten) == []
    assert called(owners(store), kept) == [kept]


def test_a_question_costs_one_query_cold_and_none_warm_or_after_a_turn_elsewhere(store, monkeypatch):
    def queries_for(question):
        corpus, queries, read = corpus_of(store.owner_view()), [], ViewReads.read
        monkeypatch.setattr(
            ViewReads, "read", lambda *args, **kwargs: queries.append(1) or read(*args, **kwargs)
        )
        people, said = corpus.people, words(question)
        people.prepare(said)
        for start in range(len(said)):
            for end in range(start + 1, len(said) + 1):
                people.called(said[start:end])
        return len(queries)

    store.ingest(THANKED, speak("Carla Diaz", "Sam Lee", "Sam Ortiz", id="b"))
    assert queries_for("Did Mel lend Sam a car?") == 1
    assert queries_for("Did Mel lend Sam a car?") == 0
    store.add("b", speaker="Carla Diaz", text="Fine.")
    assert queries_for("Did Mel lend Sam a car?") == 0
    assert queries_for("Where is Melanie's greyhound?") == 0


@pytest.mark.parametrize(
    ("conversation", "speaker_id"), [("a", "1"), ("a", "SPEAKER_00"), ("slack:C1", "B07")]
)
def test_an_id_that_numbers_a_files_speakers_or_is_a_bots_joins_nobody(store, conversation, speaker_id):
    store.ingest(
        speak(f"Ana#{speaker_id}", id=conversation), speak(f"Bob#{speaker_id}", id=f"{conversation}2")
    )
    assert [called(owners(store), name) for name in ("Ana", "Bob")] == [["Ana"], ["Bob"]]
    assert store.forget(speaker="Ana").conversations == (conversation,)


@pytest.mark.parametrize(
    ("address", "names", "people"),
    [
        ("notifications@x.org", ["Ana Ruiz", "Ben Okafor"], 2),
        ("notifications@x.org", ["Sam", "Sam Lee"], 2),
        ("tracker@x.org", ["Sam Lee (Tracker)", "Sam Ortiz (Tracker)"], 2),
        ("ruiz@x.org", ["Ana Ruiz", "Luis Ruiz"], 2),
        ("support@x.org", ["Support (Ana)", "Support (Ben)"], 2),
        ("choir@x.org", ["Ana via Choir", "Ben via Choir"], 2),
        ("rd@x.org", ["Robert Diaz", "Diaz, Bob", "rd@x.org"], 1),
        ("rd@x.org", ["Robert Diaz (Acme)", "R. Diaz (he/him)"], 1),
        ("ana@x.org", ["Ana Ruiz", "Ana Silva"], 1),
    ],
)
def test_an_address_is_one_persons_only_if_its_names_agree(address, names, people):
    assert len(set(accounts(SpeakerRef.of("email:1", name, address) for name in names).values())) == people


def test_notifications_from_one_address_are_by_several_people(store):
    posts = [("Ana Ruiz", "Oslo"), ("Ben Okafor", "Rome")]
    box = [
        mail(n, f"{name} <bot@x.org>", "me@x.org", f"I live in {town}.")
        for n, (name, town) in enumerate(posts)
    ]
    store.ingest(io.BytesIO(mbox(*box).encode()))
    assert [(name, store.owner_view().ask(f"Where does {name} live?").answer) for name, _ in posts] == posts
