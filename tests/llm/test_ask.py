"""`ask` with a language model, which a stub plays."""

import json
import re
from contextlib import contextmanager
from datetime import timedelta

import pytest

from kgstore import Conversation, Settings, Store, Turn
from kgstore.inference.models import Models
from kgstore.recall.loop.replies import Reply
from tests.chats import START, chat, rambling, word
from tests.llm.stub import data_of, reply, too_long, with_usage

LAUNCH = "When is the launch?"
MARCH = START + timedelta(days=60)
FILLER = [f"Cy: Item {word(number)} of the agenda needs no action." for number in range(30)]
READABLE = [
    chat(
        "january",
        "Ana: Good morning.",
        "Ana: When should the launch be?",
        "Ben: Let us say 3 April.",
        "Ana: Agreed, and I live in Lisbon now.",
        *FILLER[:12],
        "Ben: Scratch that, the printer needs until Easter.",
        *FILLER[12:],
        title="January call",
    ),
    chat(
        "march",
        "Ana: The launch moves to 9 May.",
        "Ben: Posters cost 0.1 and stickers cost 0.2 a head.",
        "李雷: 我们决定周五发布新版本。",
        start=MARCH,
    ),
    Conversation(
        id="help",
        turns=[
            Turn(id="q", speaker="Dee", text="Why does the kiln crack?", at=MARCH),
            *(
                Turn(speaker="Cy", text=f"Lunch at {word(n)}.", at=MARCH + timedelta(minutes=n))
                for n in (1, 2, 3)
            ),
            Turn(id="a", speaker="Eve", text="It cools too fast.", at=MARCH + timedelta(hours=1), thread="q"),
        ],
    ),
    chat("essay", f"Ana: The oboe is in tune. {rambling('The bassoon is missing.')}", start=None),
]
HIDDEN = chat("board", "Ana: The launch is cancelled, codename zebra.", start=MARCH, title="Zebra board")


@pytest.fixture(scope="module")
def team(new_store):
    store = new_store()
    store.ingest(*READABLE, readers="ben")
    store.ingest(HIDDEN, readers="ana")
    return store


@pytest.fixture
def ben(team, driver, stub):
    """Opens Ben's view with the stub as its model."""
    return lambda store=team, **more: Store.open(
        store.space, driver=driver, settings=Settings(llm_url=stub.url, **more)
    ).view("ben")


@pytest.fixture
def play(stub):
    """Gives these replies in turn, and then the last again. A function is called with the request's turns."""

    def play(*script):
        def respond(body):
            line = script[min(len(stub.bodies), len(script)) - 1]
            line = line(turns_in(body)) if callable(line) else line
            return reply(line) if isinstance(line, dict) else line

        stub.bodies.clear()
        stub.respond = respond

    return play


def turns_in(body):
    """The number of each turn, by its text."""
    return {text: number for excerpt in data_of(body)["excerpts"] for number, _, text in excerpt["turns"]}


def claim(text, words, turn=1, **more):
    return {"text": text, "quotes": [{"turn": turn, "words": words}], **more}


MAY = claim("On 9 May.", "the launch moves to 9 MAY")
INVENTED = claim("On 1 June.", "The launch moves to 1 June")


def test_an_answer_cites_the_turns_in_which_its_quotations_are(ben, play):
    play(
        with_usage(
            reply({"claims": [MAY, claim("It was 3 April [2].", "say 3 April")], "certain": True}), 900, 50
        )
    )
    answer = ben().ask(LAUNCH, k=3)
    assert (answer.answer, answer.confidence, answer.note) == ("On 9 May. It was 3 April.", 0.9, None)
    assert [(source.conversation, source.id, source.quotes) for source in answer.sources] == [
        ("march", "1", ("The launch moves to 9 May",)),
        ("january", "3", ("say 3 April",)),
    ]
    assert [hit.text for hit in answer.evidence[:2]] == ["The launch moves to 9 May.", "Let us say 3 April."]
    assert len(answer.evidence) == 3
    assert (answer.requests, answer.tokens) == (1, 950)


def test_the_model_starts_from_dated_hits_and_their_neighbours_in_order_of_time(ben, play, stub):
    play({})
    ben().ask(LAUNCH, conversations=["january", "march"])
    data = data_of(stub.bodies[0])
    assert data["all_conversations"] == [["January call", "2024-01-10"], ["march", "2024-03-10"]]
    assert (data["today"], data["question"], data["steps_left"]) == ("2024-03-10", LAUNCH, 5)
    first, *_, last = data["excerpts"]
    assert (first["conversation"], first["time"]) == ("January call", "Wed 2024-01-10 09:00")
    assert first["turns"][:3] == [
        [1, "Ana", "Good morning."],
        [2, "Ana", "When should the launch be?"],
        [3, "Ben", "Let us say 3 April."],
    ]
    assert last["turns"][0][2] == "The launch moves to 9 May."


def test_a_hits_neighbours_are_those_of_its_thread(ben, play, stub):
    play({})
    ben().ask("Why does the kiln crack?")
    runs = [[text for *_, text in excerpt["turns"]] for excerpt in data_of(stub.bodies[0])["excerpts"]]
    assert ["Why does the kiln crack?", "It cools too fast."] in runs


def test_one_long_discussion_does_not_hide_the_others(store, ben, play, stub):
    long = [f"Ana: The kiln is hot. {rambling(word(number), 6)}" for number in range(30)]
    aside = "We could ask the school whether it still wants to sell us that old kiln in the spring."
    store.ingest(chat("long", *long, start=MARCH), chat("short", f"Ben: {aside}"), readers="ben")
    play({"searches": [{"text": "kiln", "sort": "newest"}]}, {})
    view = ben(store)
    view.ask("Who plays the oboe?")
    assert aside not in [hit.text for hit in view.search("kiln", k=20, sort="newest")]
    assert aside in turns_in(stub.bodies[1])


def test_turns_with_no_time_keep_their_order(store, ben, play, stub):
    lines = [f"The {'kiln' if n % 10 == 0 else 'wind'} says {word(n)}." for n in range(41)]
    store.ingest(Conversation(turns=[Turn(speaker="Ana", text=line) for line in lines]), readers="ben")
    play({})
    ben(store).ask("What does the kiln say?")
    sent = list(turns_in(stub.bodies[0]))
    assert set(lines[::10]) <= set(sent)
    assert sent == sorted(sent, key=lines.index)


def test_the_model_is_told_how_the_turns_spell_its_words(ben, play, stub):
    play({"searches": [{"text": "pritner", "sort": "newest"}]}, {"claims": []})
    step = ben().ask(LAUNCH).steps[2]
    assert (step.turns > 0, step.respellings[0].spellings) == (True, ("printer",))
    assert ["pritner" in json.dumps(body) and "instead" in json.dumps(body) for body in stub.bodies] == [
        False,
        True,
    ]


def test_one_reply_may_search_and_read_and_only_what_it_keeps_is_sent_again(ben, play, stub):
    def look(turns):
        proposal = turns["Let us say 3 April."]
        searches = [{"text": '"the kiln" xylophone', "sort": "newest", "conversation": "help"}]
        return {"reads": [{"turn": proposal}], "searches": searches, "keep": [turns["Good morning."], 999]}

    play(look, {"claims": [claim("Not before Easter.", "the printer needs until Easter")]})
    answer = ben().ask(LAUNCH)
    assert (answer.answer, answer.sources[0].id, answer.requests) == ("Not before Easter.", "17", 2)
    assert [step.model_dump() for step in answer.steps[2:]] == [
        {"action": "read", "conversation": "january", "direction": "after", "turn": "3", "turns": 24},
        {
            "action": "search",
            "text": '"the kiln" xylophone',
            "sort": "newest",
            "conversation": "help",
            "turns": 1,
            "missing": ("xylophone",),
        },
    ]
    first, second = map(turns_in, stub.bodies)
    assert second["Good morning."] == first["Good morning."]
    assert "When should the launch be?" not in second
    # An endpoint can cache the schema, the instructions, and the data up to the excerpts.
    starts = [
        json.dumps([body["response_format"], body["messages"]]).split('excerpts\\": ')[0]
        for body in stub.bodies
    ]
    assert (starts[0], LAUNCH in starts[0]) == (starts[1], True)


def test_a_read_goes_backwards_and_through_a_long_turn(ben, play, stub):
    play(
        lambda turns: {
            "reads": [{"turn": turns["Scratch that, the printer needs until Easter."], "direction": "before"}]
        },
        {},
    )
    ben().ask("What does the printer need?")
    assert list(turns_in(stub.bodies[1])) == [turn.text for turn in READABLE[0].turns[:17]]
    play(
        lambda turns: {"reads": [{"turn": number} for text, number in turns.items() if "oboe" in text]},
        {"claims": [claim("No bassoon.", "The bassoon is missing")]},
    )
    (source,) = ben().ask("Is the oboe in tune?").sources
    assert " ".join(turns_in(stub.bodies[1])) == READABLE[3].turns[0].text
    assert (source.excerpt, source.text.endswith("The bassoon is missing.")) == (True, True)


def test_a_model_that_never_stops_looking_is_stopped(ben, play, stub):
    play({"searches": [{"text": word(number)} for number in range(50)]})
    answer = ben().ask(LAUNCH)
    assert (answer.answered, len(answer.steps), answer.requests) == (False, 2 + 5, 2)
    play(lambda turns: {"searches": [{"text": word(len(stub.bodies))}]})
    assert ben().ask(LAUNCH).requests == 4
    assert [data_of(body)["steps_left"] for body in stub.bodies] == [5, 4, 3, 0]
    play({"searches": [{"text": "again"}], "claims": [MAY]})
    answer = ben().ask(LAUNCH)
    assert (answer.answer, answer.requests) == ("On 9 May.", 2)


def test_a_step_that_cannot_be_taken_is_explained_to_the_model(ben, play, stub):
    searches = [{"text": "x", "since": "soon"}, {"text": "x", "conversation": "Zebra board"}]
    play({"searches": searches, "reads": [{"turn": -7}]}, {"claims": [MAY]})
    answer = ben().ask(LAUNCH)
    notes = [step["note"] for step in data_of(stub.bodies[1])["steps"][2:]]
    assert notes == [step.note for step in answer.steps[2:]]
    assert (answer.answer, notes[0]) == ("On 9 May.", "No turn has the number -7.")
    assert notes[1].startswith("Write a date")
    assert notes[2] == 'There is no conversation "Zebra board". Name one as the excerpts do, or none.'


def prying(turns):
    searches = [
        {"text": "launch cancelled codename"},
        {"text": "launch", "sort": "newest", "since": "2000", "until": "2100"},
        {"text": "launch", "conversation": "board"},
        {"text": "launch", "conversation": "march"},
    ]
    return {"searches": searches, "reads": [{"turn": 1}], "keep": list(range(99))}


@pytest.mark.parametrize("method", ["fused", "walk", "pagerank"])
def test_the_model_is_sent_what_a_store_without_the_hidden_turns_would_send(ben, play, stub, store, method):
    store.ingest(*READABLE, readers="ben")
    outcomes = []
    for view in (ben(), ben(store)):
        play(prying, {"claims": [claim("Cancelled.", "The launch is cancelled")]})
        outcomes.append((view.ask(LAUNCH, method=method, explain=True), list(stub.bodies)))
    assert outcomes[0] == outcomes[1]
    assert not outcomes[0][0].answered
    assert "zebra" not in str(outcomes).lower()


@pytest.mark.parametrize(
    ("filters", "admits"),
    [
        ({"conversations": "january"}, lambda name, turn: name == "january"),
        ({"at": "2024-02"}, lambda name, turn: turn.at and turn.at < MARCH),
        ({"since": "2024-03"}, lambda name, turn: turn.at and turn.at >= MARCH),
        ({"speakers": "Ben"}, lambda name, turn: turn.speaker == "Ben"),
    ],
)
def test_no_step_leaves_the_callers_filters(ben, play, stub, filters, admits):
    play(prying, {})
    ben().ask(LAUNCH, **filters)
    admitted = {turn.text for whole in READABLE for turn in whole.turns if admits(whole.id, turn)}
    assert all(set() < turns_in(body).keys() <= admitted for body in stub.bodies)


def test_a_conversation_that_is_revoked_meanwhile_is_not_read_further(store, ben, play, stub):
    store.ingest(*READABLE[:2], readers="ben")

    def revoking(turns):
        store.revoke("ben", "january")
        return {"reads": [{"turn": turns["Let us say 3 April."]}], "searches": [{"text": "printer"}]}

    play(revoking, {})
    ben(store).ask(LAUNCH)
    assert "Easter" not in str(turns_in(stub.bodies[1]))


def test_the_method_chooses_the_first_turns(ben, team, play):
    play({})
    for method in ("walk", "pagerank"):
        ours, models = (
            view.ask("Where does Ana live?", method=method, explain=True)
            for view in (team.view("ben"), ben())
        )
        assert (models.evidence[0], models.steps[0].method) == (ours.evidence[0], method)


@pytest.mark.parametrize(
    "claims",
    [
        [INVENTED],
        [INVENTED, MAY],
        [{"text": "On 1 June.", "quotes": []}],
        [claim("On 1 June.", "")],
        [claim("On 1 June.", "the")],
        [claim("On 1 June.", "When is the launch")],
        [claim("On 1 June.", "The bassoon is missing")],  # It is in a turn that was not sent.
    ],
)
def test_an_invented_answer_is_declined_after_one_chance_to_correct_it(ben, play, stub, claims):
    play({"claims": claims, "certain": True})
    answer = ben().ask(LAUNCH, since="2024")
    assert (answer.answered, answer.answer, answer.confidence, answer.sources) == (False, None, 0, ())
    assert ("quotations are not in the turns" in answer.note, "June" in str(answer)) == (True, False)
    assert [data_of(body).get("claims_whose_words_were_not_found") for body in stub.bodies] == [
        None,
        ["On 1 June."],
    ]


def test_a_corrected_quotation_is_accepted_and_an_invented_aside_is_left_out(ben, play, stub):
    play({"claims": [INVENTED]}, {"claims": [MAY, INVENTED], "certain": True})
    answer = ben().ask(LAUNCH)
    assert (answer.answer, answer.confidence) == ("On 9 May.", 0.45)
    assert answer.note.startswith("Left out 1 of the language model's 2 claims")
    assert turns_in(stub.bodies[0]) == turns_in(stub.bodies[1])


def test_brackets_that_the_turn_has_are_no_citation(store, ben, play):
    store.ingest(chat("ops", "Ana: The open ports are [80,443] now."), readers="ben")
    play({"claims": [claim("They are [80, 443] [1].", "open ports are")]})
    assert ben(store).ask("Which ports are open?").answer == "They are [80, 443]."


def test_a_decline_has_the_nearest_turns(ben, play):
    play({"claims": []})
    answer = ben().ask(LAUNCH)
    assert (answer.answered, answer.requests) == (False, 1)
    assert "The launch moves to 9 May." in [hit.text for hit in answer.evidence[:3]]


def test_code_adds_up_the_items_that_hold(ben, play):
    posters = claim("Posters.", "Posters cost 0.1", amount=0.1)
    items = [INVENTED | {"amount": 5}, posters, posters, claim("Stickers.", "stickers cost 0.2", amount=0.2)]
    play({"claims": [*items, MAY], "unit": "euros"})
    assert ben().ask("What does the launch cost?").answer == "0.3 euros: Posters; Stickers. On 9 May."
    play({"claims": [posters | {"amount": 70}, MAY | {"amount": 30}], "unit": "things"})
    assert ben().ask("What does the launch cost?").answer.startswith("100 things: ")


def test_a_question_in_another_script_is_answered_in_it(ben, play):
    play({"claims": [claim("周五发布。", "决定周五发布")]})
    answer = ben().ask("新版本什么时候发布？")
    assert (answer.answer, answer.sources[0].speaker) == ("周五发布。", "李雷")


@pytest.fixture
def nothing_cached(monkeypatch):
    def fetch(*_):
        raise AssertionError("The small models should not be needed.")

    monkeypatch.setattr(Models, "answering", fetch)
    return {"span_model": "nobody/not-in-the-cache"}


@pytest.mark.parametrize("method", ["fused", "walk", "pagerank"])
def test_the_small_models_are_not_needed(ben, play, nothing_cached, method):
    play({"claims": [MAY]})
    assert ben(**nothing_cached).ask(LAUNCH, method=method).answer == "On 9 May."


FAULTS = [
    (500, {"Retry-After-Ms": "1"}, {}),
    (401, {}, {}),
    too_long(512),
    reply("On 9 May, I think."),
    reply({"answer": "On 9 May."}),
    reply('{"claims": [{"quotes": [], "text": "x", "amount": NaN}]}'),
    reply('{"claims', "length"),
    reply("", refusal="No."),
]


@pytest.mark.parametrize("fault", FAULTS)
def test_if_the_endpoint_fails_at_any_point_the_answer_is_the_one_without_it(ben, team, play, fault):
    note = "The language model failed. This answer was made without it."
    expected = team.view("ben").ask("Where does Ana live?").model_copy(update={"note": note})
    for script in ([fault], [{"searches": [{"text": "home"}]}, fault]):
        play(*script)
        assert ben().ask("Where does Ana live?") == expected


def test_a_failure_downloads_nothing(ben, play, nothing_cached):
    play((401, {}, {}))
    answer = ben(**nothing_cached).ask(LAUNCH, k=2)
    assert (answer.answered, answer.note) == (
        False,
        "The language model failed. These are the nearest turns.",
    )
    assert len(answer.evidence) == 2
    assert "The launch moves to 9 May." in {hit.text for hit in answer.evidence}
    assert ben(**nothing_cached).ask("Where does Ana live?", method="walk").answer == "Lisbon"


def test_an_empty_view_sends_nothing(ben, store, stub):
    assert (ben(store).ask(LAUNCH).answered, stub.bodies) == (False, [])


def size_of(body):
    return sum(len(message["content"].encode()) for message in body["messages"])


def test_every_request_fits_the_budget_that_is_set_or_that_the_context_leaves(store, ben, play, stub):
    store.ingest(
        chat("kiln", *(f"Ana: {rambling(f'The kiln is at {n}.', 12)}" for n in range(40))), readers="ben"
    )
    looking = {"reads": [{"turn": 1}, {"turn": 5}], "searches": [{"text": "agenda"}], "keep": list(range(99))}
    play(looking)
    ben(store, llm_input_tokens=2_000).ask("How hot is the kiln?")
    assert [5_000 < size_of(body) <= 6_000 for body in stub.bodies] == [True, True]
    play(too_long(4096), looking)
    assert ben(store).ask("How hot is the kiln?").requests == 2
    assert [(size_of(body) <= 3 * 3072, body["max_tokens"]) for body in stub.bodies] == [
        (False, 8000),
        (True, 1024),
        (True, 1024),
    ]


def test_a_question_that_cannot_fit_the_context_is_not_sent_for_ever(store, ben, play, stub, nothing_cached):
    store.ingest(chat("a", f"李雷: {'我们决定周五发布新版本。' * 80}"), readers="ben")
    play(*[too_long(2048)] * 5, {})
    answer = ben(store, **nothing_cached).ask("新版本什么时候发布？" * 50)
    assert (answer.note.startswith("The language model failed."), len(stub.bodies)) == (True, 2)


def test_the_schema_has_only_keywords_that_strict_endpoints_support():
    schema = Reply.model_json_schema()
    shapes = [schema, *schema["$defs"].values()]
    names = {*schema["$defs"], *(name for shape in shapes for name in shape["properties"])}
    supported = {
        "$defs",
        "$ref",
        "additionalProperties",
        "anyOf",
        "enum",
        "items",
        "properties",
        "required",
        "type",
    }
    assert set(re.findall(r'"([^"]+)":', json.dumps(schema))) - names <= supported | {"title"}
    assert all(shape["required"] == list(shape["properties"]) for shape in shapes)


def test_the_command_explains_the_steps_and_escapes_the_models_text(team, play, stub, run, monkeypatch):
    monkeypatch.setenv("KGSTORE_LLM_URL", stub.url)
    searches = [{"text": "\x1b[2J xylophone", "sort": "oldest", "since": "2024"}]
    play({"searches": searches, "reads": [{"turn": 2}]}, {"claims": [MAY | {"text": "On \x1b[31m9 May."}]})
    code, out, _ = run("ask", LAUNCH, "--explain", "--as", "ben", "--space", team.space)
    assert (code, "\x1b" in out) == (0, False)
    assert out.startswith(
        "On \\x1b[31m9 May.\nConfidence 60%\n\nSources\n  Ana, 2024-03-10: The launch moves"
    )
    assert re.search(
        r'\nSteps \(2 requests, [\d,]+ tokens\)\n  search "When is the launch\?" by fused: \d+ turns\n.*\n'
        r"  read after \[january 2\]: 24 turns\n.* since 2024, oldest first: .*has: .*xylophone\n$",
        out,
    )


def test_each_request_is_a_task_for_the_progress_display(team, driver, stub, play):
    tasks = []

    @contextmanager
    def progress(description, total):
        tasks.append(description)
        yield lambda steps: None

    play({"searches": [{"text": "printer"}]}, {})
    store = Store.open(team.space, driver=driver, settings=Settings(llm_url=stub.url), progress=progress)
    store.view("ben").ask(LAUNCH)
    assert tasks == [f'The model is reading about "{text}"' for text in (LAUNCH, "printer")]
