"""What is quoted from a turn, and what it is taken for."""

import pytest

from kgstore.model import Source
from kgstore.reports.briefs.quotations import quotations
from kgstore.reports.briefs.sentences import clean_sentences
from kgstore.reports.model import Passage, Setting


def source(text, speaker="Ana"):
    return Source(conversation="c", id=speaker, speaker=speaker, at=None, text=text)


def taken_for(text, reply=None, **setting):
    setting = Setting(reply=reply and source(reply, "Ben"), **setting)
    passage = Passage(source=source(text), assertions=(), mentions=(), setting=setting)
    return [
        (quotation.kind, quotation.finding().text)
        for quotation in quotations(passage)
        if quotation.kind != "point"
    ]


@pytest.mark.parametrize(
    ("text", "quoted"),
    [
        ("Yeah, so um we we're we're short of uh sp spare parts, you know.", ["We're short of spare parts."]),
        ("Um it is sort of cheap, this kind of plastic.", ["It is cheap, this kind of plastic."]),
        ("Uh do you know what the the budget is?", ["Do you know what the budget is?"]),
        ("@ben I fixed the **login** page :tada:", ["I fixed the login page"]),
        ("@ben will fix [the page](https://example.com/1).", ["@ben will fix the page."]),
        ("It fails.\n```\nWe decided to exit.\n```\n> We decided to quote.", ["It fails."]),
        ("So far the ER has had had 5 mm of rain.", ["So far the ER has had had 5 mm of rain."]),
        (":wave::skin-tone-3: So far, so good.", ["So far, so good."]),
        ("Hmm, set x to `a * b * c` in a re review.", ["Set x to `a * b * c` in a re review."]),
        ("Wir treffen uns um acht, er kommt auch.", ["Wir treffen uns um acht, er kommt auch."]),
    ],
)
def test_a_quotation_loses_its_fillers_and_nothing_that_is_meant(text, quoted):
    assert [sentence.text for sentence in clean_sentences(text)] == quoted


@pytest.mark.parametrize(
    "text",
    ["Uh we could paint the", "The steps are:", "Um the price is That's the price.", "It ran (on and on."],
)
def test_a_sentence_that_breaks_off_is_not_whole(text):
    assert [sentence.is_whole for sentence in clean_sentences(text)] == [False]


def test_speech_that_runs_on_is_cut_between_its_clauses():
    clauses = [
        f"the {animal} went round the yard twice" for animal in ("cat", "dog", "hen", "pig", "cow", "ram")
    ]
    parts = [sentence.text for sentence in clean_sentences("Uh " + ", and ".join(clauses) + ".")]
    assert [part.split()[1] for part in parts] == ["cat", "pig"]


@pytest.mark.parametrize(
    ("text", "kind"),
    [
        ("We decided to move the launch to June.", "decision"),
        ("We’ve agreed on weekly releases.", "decision"),
        ("OK, we're going with Postgres for the ledger.", "decision"),
        ("Let's go with the blue logo.", "decision"),
        ("Decision: no deploys on Fridays.", "decision"),
        ("The board approved the new budget.", "decision"),
        ("I'll send the contract to the lawyers.", "promise"),
        ("I'll fix the test.", "promise"),
        ("I'll water the office plants.", "promise"),
        ("Priya will draft the release notes by Friday.", "promise"),
        ("I can review the migration tomorrow.", "promise"),
        ("Action item: Ben to renew the certificate.", "promise"),
        ("We haven't decided on the venue.", "open"),
        ("The rollout is blocked on the security review.", "open"),
        ("If we decided to move the launch, sales would object.", None),
        ("Have we decided on the venue?", None),
        ("I forget what we decided about the venue.", None),
        ("Maybe we'll go with Postgres.", None),
        ("I'll be honest, the logo is ugly.", None),
        ("I'll never touch that script again.", None),
        ("It will send the invoices twice.", None),
        ("Uh I'll put the next slide on the screen.", None),
        ("One second, I will share my screen.", None),
    ],
)
def test_decisions_promises_and_open_matters_are_known_by_their_words(text, kind):
    assert [taken for taken, _ in taken_for(text)] == [kind] * bool(kind)


@pytest.mark.parametrize(
    ("text", "reply", "kind"),
    [
        ("We should freeze the schema.", "Sounds good.", "decision"),
        ("We should freeze the schema.", "Agreed, but not yet.", None),
        ("We should freeze the schema.", "Why?", None),
        ("Can you update the runbook?", "On it.", "promise"),
        ("Can you update the runbook?", "Sorry, no time.", None),
        ("The manual explains the retry flag.", "Thanks, I'll take a look.", None),
    ],
)
def test_a_reply_settles_a_proposal_or_a_request(text, reply, kind):
    assert taken_for(text, reply) == [(kind, f'Ana: "{text}" Ben: "{reply}"')] * bool(kind)


def test_a_vague_promise_comes_with_the_sentence_before_it():
    text = "The nightly build fails on Windows. I'll fix it today."
    assert taken_for(text) == [("promise", f'Ana: "{text}"')]


def test_a_question_is_open_only_without_a_reply_and_an_assistant_promises_nothing():
    question = "Who pays the bank fees?"
    assert taken_for(question, is_unanswered=True) == [("open", f'Ana: "{question}"')]
    assert taken_for(question, "We do.") == []
    assert taken_for(f"I'll write the parser. {question}", is_unanswered=True, by_assistant=True) == []


def test_a_mask_counts_as_a_word():
    text = "I will rotate the key [REDACTED:github-pat] tomorrow."
    assert taken_for(text) == [("promise", f'Ana: "{text}"')]
