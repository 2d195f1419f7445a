"""Large inputs: no cap changes an answer, and the work grows no faster than they do."""

from datetime import UTC, date, datetime, timedelta
from random import Random

import pytest

from kgstore.graph.edges import Edge, Support
from kgstore.graph.read.view import ViewReads
from kgstore.language.speaker_refs import SpeakerRef
from kgstore.model import Conversation, Period
from kgstore.people.names import key_of
from kgstore.people.resolver import Resolver
from kgstore.people.speakers import CannotLink, Speaker, merged
from kgstore.recall.timeline.claims import Claim, Latest, current
from tests.benchmarks.growth import BERLIN, HOME, JAZZ, apart, denials, homes, names, sams, say, together
from tests.recall.test_people import called, owners

MEL = "Melanie Ortiz"


def random_claims(random):
    """With many ties, turns that have no time, and news of long ago."""
    claims = []
    for conversation in "abc"[: random.randint(1, 3)]:
        hours = sorted(random.choices(range(0, 72, 8), k=random.randint(1, 6)))
        for place, hour in enumerate(hours):
            at = datetime(2024, 3, 1, tzinfo=UTC) + timedelta(hours=hour) if random.random() < 0.7 else None
            for _ in range(random.randint(1, 2)):
                day = random.choice([None, None, date(2015, 1, 1), date(2016, 1, 1), date(2024, 2, 28)])
                when = day and Period(start=day, end=day)
                support = Support(str(place), "Ana", "", "Ana", "", at, "past", when, False)
                effect = random.choice(["sets", "sets", "ends", "recalls"])
                edge = Edge("", conversation, "live in", (support,))
                claims.append(Claim(edge, support, str(place), effect, random.choice("xyz")))
    random.shuffle(claims)
    return claims


@pytest.mark.parametrize("exclusive", [True, False])
def test_a_value_is_current_if_nothing_undoes_some_claim_that_set_it(exclusive):
    def undoes(later, claim):
        same = later.value == claim.value
        return later.is_after(claim) and (
            later.effect == "ends" if same else exclusive and later.effect == "sets"
        )

    for seed in range(2_000):
        claims = random_claims(Random(seed))
        assert current(claims, exclusive) == {
            claim.value
            for claim in claims
            if claim.effect == "sets" and not any(undoes(later, claim) for later in claims)
        }, seed


def test_the_latest_claims_stand_for_all_that_come_after_one():
    for seed in range(2_000):
        claims = random_claims(Random(seed))
        latest = Latest(some := claims[::2])
        for claim in claims:
            found, every = latest.after(claim), [each for each in some if each.is_after(claim)]
            assert bool(found) == bool(every), seed
            assert any(each.value != claim.value for each in found) == any(
                each.value != claim.value for each in every
            ), seed


@pytest.mark.parametrize("one_id_per_service", [True, False])
def test_pairs_are_merged_in_order_unless_the_result_is_ruled_out(one_id_per_service):
    for seed in range(500):
        random = Random(seed)
        speaker_refs = [
            SpeakerRef(random.choice("st"), random.choice(["", "1", "2"]), name) for name in "abcdefgh"
        ]
        speakers = [
            Speaker(frozenset({speaker_ref}), frozenset({speaker_ref.name})) for speaker_ref in speaker_refs
        ]
        pairs = [random.choices(speakers, k=2) for _ in range(8)]
        kept_apart = [random.sample("abcdefgh", 2) for _ in range(2)]
        whole = {speaker_ref: frozenset({speaker_ref}) for speaker_ref in speaker_refs}
        for one, other in pairs:
            both = whole[min(one.speaker_refs)] | whole[min(other.speaker_refs)]
            ids = {(speaker_ref.service, speaker_ref.id) for speaker_ref in both if speaker_ref.id}
            clashes = one_id_per_service and len(ids) > len(dict(ids))
            if not clashes and not any(
                {speaker_ref.name for speaker_ref in both} >= set(each) for each in kept_apart
            ):
                whole.update(dict.fromkeys(both, both))
        found = merged(speakers, pairs, CannotLink(kept_apart), one_id_per_service=one_id_per_service)
        assert [each.speaker_refs for each in found] == list(dict.fromkeys(whole.values())), seed


def calls(monkeypatch, owner, name):
    """A list that gains an item at each call of a method."""
    made, method = [], getattr(owner, name)
    monkeypatch.setattr(owner, name, lambda *given, **named: made.append(1) or method(*given, **named))
    return made


def test_a_claim_is_compared_with_a_few_others_however_often_it_is_repeated(store, monkeypatch):
    store.ingest(*together(denials(100)))
    compared = calls(monkeypatch, Claim, "is_after")
    assert store.owner_view().ask(HOME).answer == "Berlin"
    assert len(compared) < 10 * 100


def test_each_namesake_is_looked_up_once(store, monkeypatch):
    store.ingest(*together(sams(40)))
    looked_up = calls(monkeypatch, Resolver, "_look_up")
    assert store.owner_view().ask("Where does Sam live?").note.startswith("There are 40 people")
    assert len(looked_up) < 2 * 40


def test_many_people_cost_no_more_queries_than_a_few(store, other_store, monkeypatch):
    store.ingest(*together(homes(names(3))))
    other_store.ingest(*together(homes(names(40))))
    queries, counts = calls(monkeypatch, ViewReads, "read"), []
    for each in (store, other_store):
        queries.clear()
        each.owner_view().show("Berlin")
        counts.append(len(queries))
    assert counts[0] == counts[1]


def test_an_old_home_is_history_however_much_was_said_since(store):
    chatter = say("Ana", *(("Ana", "live in", f"hope {number}") for number in range(2_001)), text="Ah.")
    store.ingest(*together([say("Ana", BERLIN), say("Ana", ("Ana", "live in", "Lisbon")), chatter]))
    view = store.owner_view()
    assert view.ask(HOME).answer == "Lisbon"
    assert view.ask("Does Ana live in Berlin?").answer == "no"


def test_history_is_marked_for_a_thousand_names_and_values(store):
    everyone = names(1_100)
    said = [
        [(each, "live in", "Berlin") for each in everyone] + [("Ana", "like", each) for each in everyone],
        [(each, "live in", "Rome") for each in everyone[1:]],
        [("Ana", "not like", each) for each in everyone[1:]],
    ]
    store.ingest(*together([say("Ana", *each, text="News.") for each in said]))
    for name, relation in (("Berlin", "live in"), ("Ana", "like")):
        found = store.owner_view().show(name, limit=5_000).relations
        marks = [value.history for each in found if each.relation == relation for value in each.values]
        assert (marks.count(False), marks.count(True)) == (1, 1_099)


def test_every_name_of_a_person_is_walked_from(store, monkeypatch):
    everyone = names(8)
    said = [say("Ben", (each, "own", f"boat {each}"), ("Ben", "own", "car")) for each in everyone]
    store.ingest(*together([say("Ana", JAZZ), *said]))
    for each in everyone:
        store.alias("Ana", each)

    def answers():
        view = store.owner_view()
        return view.ask("What does Ana own?", method="walk"), view.ask("Does Ana own Ben?"), view.show("Ana")

    expected = answers()
    assert sorted(expected[0].answer.split(", ")) == sorted(f"boat {each}" for each in everyone)
    monkeypatch.setattr("kgstore.recall.retrieve.walk._MAX_PHRASES", 2)
    assert answers() == expected


@pytest.mark.parametrize("method", ["fused", "walk"])
def test_what_has_ended_does_not_crowd_out_what_holds(store, method):
    old = [("Ana", "like", each) for each in names(60)]
    ended = [("Ana", "not like", each) for each in names(60)]
    said = [old, ended, [("Ana", "like", "strong green tea")]]
    store.ingest(*together([say("Ana", *each, text="I like some things.") for each in said]))
    assert store.owner_view().ask("What does Ana like?", method=method).answer == "strong green tea"


def test_a_fact_said_again_and_again_crowds_no_other_out_of_the_walk(store):
    said = [[("Ana", "like", "tea")]] * 250 + [[("Ana", "like", "strong black coffee")]]
    store.ingest(*together([say("Ana", *each, text="Mm.") for each in said]))
    answer = store.owner_view().ask("What does Ana like?", method="walk").answer
    assert sorted(answer.split(", ")) == ["strong black coffee", "tea"]


def test_a_fact_outlives_any_number_of_earlier_denials(store):
    store.ingest(*apart([say("Ana", ("Ana", "not like", "jazz"))] * 51))
    # Ties are broken by key, so this one comes last.
    last = max(map(str, range(2_000)), key=lambda each: store._space.keys.assertion(each, *JAZZ))
    store.ingest(Conversation(id=last, turns=[say("Ana", JAZZ, at=datetime(2024, 1, 1, tzinfo=UTC))]))
    assert store.owner_view().ask("Does Ana like jazz?", method="walk").answer == "yes"


def test_one_objection_among_many_turns_rules_a_nickname_out(store):
    store.ingest(*together([say(MEL, text="Done."), *[say("Bo", text="Thanks, Mel!")] * 520]))
    assert called(owners(store), "Mel") == [MEL]
    last = max(map(str, range(2_000)), key=lambda each: store._space.keys.turn("dog", each))
    store.ingest(Conversation(id="dog", turns=[say("Kim", text="I walked my dog Mel.", id=last)]))
    assert called(owners(store), "Mel") == []


def test_an_objection_at_the_end_of_a_long_turn_rules_a_nickname_out(store):
    long = "It was a fine day. " * 200 + "I walked my dog Mel."
    store.ingest(*together([say(MEL, text="Call me Mel."), say("Kim", text=long)]))
    assert called(owners(store), "Mel") == []


def test_a_rival_is_found_among_any_number_of_shorter_names(store):
    things = [("Bo", "ask", f"Melanie on {number}") for number in range(1_001)]
    rival = ("Melanie Featherstonehaugh", "run", "lab")
    store.ingest(*together([say(MEL, text="Hi."), say("Bo", *things, rival, text="Well.")]))
    assert called(owners(store), "Melanie") == [MEL, rival[0]]


@pytest.mark.parametrize(("count", "people"), [(4, 1), (5, 5)])
def test_an_id_under_many_names_is_a_bot_that_posts_for_others(store, count, people):
    store.ingest(*together([say(each, text="Hi.", speaker_id="B1") for each in names(count)]))
    assert len({owners(store).called(key_of(each)) for each in names(count)}) == people
