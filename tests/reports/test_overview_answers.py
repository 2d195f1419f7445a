"""`overview` answers its question."""

import pytest
from markdown_it import MarkdownIt

from kgstore import Conversation, Settings, Store, Turn
from kgstore.reports.markdown import overview_page
from kgstore.reports.model import Digest, Finding, Overview
from tests.chats import word
from tests.reports.chats import nodes
from tests.reports.work import channel, channels


@pytest.fixture(scope="module")
def work(new_store):
    store = new_store()
    store.ingest(*channels())
    return store


def cited(overview):
    return sorted(f"{source.conversation} {source.id}" for source in overview.sources)


def test_a_report_says_what_happened_what_was_decided_and_promised_and_what_is_open(work):
    title, lead, *lines = work.owner_view().reports()[0].text.splitlines()
    assert "billing service" in title.lower()
    assert lead.startswith("7 turns by Priya, Tomas and Ana, 6 to 10 May 2024.")
    assert lines[0] == (
        '- Priya, 2024-05-06: "The billing service charged forty customers twice on Friday." [eng 5]'
    )
    assert lines[-6:] == [
        "Likely decided:",
        '- Priya, 2024-05-06: "Let\'s add an idempotency key to every invoice." '
        'Ana: "Agreed." [eng 7] [eng 8]',
        "Likely promised:",
        '- Priya, 2024-05-06: "Tomas, can you send the refunds to those customers?" '
        'Tomas: "Sure, will do." [eng 9] [eng 10]',
        "Still open:",
        '- Priya, 2024-05-10: "Who pays the bank fees for the refunds?" [eng 18]',
    ]


def test_a_broad_question_gets_one_brief_of_about_200_words(work):
    overview = work.owner_view().overview("Summarize the conversation.")
    assert overview.answer.startswith("The conversation was about search index")
    assert 150 <= len(overview.answer.split()) <= 220
    assert {finding.kind for finding in overview.findings} == {"point", "decision", "promise", "open"}
    assert all(finding.sources for finding in overview.findings)
    assert overview.note == "From 21 turns by Ana, Ben, Priya, Tomas and Cho, 29 April to 10 May 2024."


@pytest.mark.parametrize(
    ("question", "turns"),
    [
        ("What did we decide?", ["design 2", "eng 14", "eng 3", "eng 7", "eng 8"]),
        ("What are the action items?", ["eng 10", "eng 15", "eng 4", "eng 9"]),
        ("What is still open?", ["design 3", "eng 18"]),
        ("What did we decide about the logo?", ["design 2"]),
        ("What did Ben promise?", ["eng 4"]),
        ("Which decisions were made last week?", ["eng 3"]),
        ("List the decisions and open questions in design", ["design 2", "design 3"]),
        ("What did Cho promise?", []),
        ("What did Zoe promise?", []),
        ("What did I promise?", []),
    ],
)
def test_a_question_for_one_kind_lists_just_those(work, question, turns):
    overview = work.owner_view().overview(question)
    assert (overview.answered, cited(overview)) == (bool(turns), turns)


def test_the_asker_is_told_their_own_promises_but_what_they_missed_of_everybody(work, driver):
    view = Store.open(work.space, driver=driver, settings=Settings(me="Ben")).owner_view()
    assert cited(view.overview("What did I promise?")) == ["eng 4"]
    assert view.overview("What did I miss?").answer == view.overview("What happened?").answer


@pytest.mark.parametrize(
    ("question", "filters", "scope"),
    [
        ("What happened last week?", {"until": "2024-05-05"}, "29 April to 5 May 2024"),
        (
            "What happened this week in eng?",
            {"since": "2024-05-06", "conversations": "eng"},
            "#eng, 6 to 12 May 2024",
        ),
        ("Summarize #design", {"conversations": "design"}, "#design"),
    ],
)
def test_a_period_or_a_title_narrows_as_a_filter_does_and_stores_nothing(
    work, driver, question, filters, scope
):
    view = work.owner_view()
    stored = nodes(driver, work, "Report") + nodes(driver, work, "Partition")
    narrowed, filtered = view.overview(question), view.overview("What happened?", **filters)
    assert narrowed.answer == filtered.answer
    assert narrowed.note == f"{filtered.note} Narrowed to {scope}."
    assert nodes(driver, work, "Report") + nodes(driver, work, "Partition") == stored


@pytest.mark.parametrize(
    "question", ["What did we decide about design?", "What did we promise for Saturday?"]
)
def test_a_title_or_a_day_that_is_the_subject_does_not_narrow(work, question):
    assert "Narrowed" not in (work.owner_view().overview(question).note or "")


def test_a_period_in_which_nothing_was_said_gets_no_other_days_news(work):
    overview = work.owner_view().overview("What happened in January 2024?")
    assert (overview.answer, overview.note) == (
        None,
        "There is nothing to report on. Narrowed to January 2024.",
    )


def test_a_question_is_not_open_because_a_filter_hides_its_reply(work):
    assert not work.owner_view().overview("What is still open?", speakers="Priya").answered


def test_drift_keeps_to_the_subject_of_the_question(work):
    overview = work.owner_view().overview("What did we decide about the tile cache?", method="drift")
    assert cited(overview) == ["eng 14"]
    assert overview.searches
    assert all(
        search.startswith("What did we decide or agree about tile cache and ") for search in overview.searches
    )


def test_a_list_says_when_it_is_cut(store):
    lines = [f"Ana: I'll send the {word(n)} invoice to the auditor." for n in range(22)]
    store.ingest(channel("audit", {"2024-05-06": lines}))
    overview = store.owner_view().overview("What are the action items?")
    assert (len(overview.sources), overview.exhausted) == (20, True)
    assert "At most 20 are listed." in overview.note


def test_text_that_yields_no_assertion_and_no_mention_is_summed_up_too(store):
    store.ingest(
        channel("pay", {"2024-05-06": ["Li: 我们下周发布新的支付系统。", "Wu: 支付系统还有两个问题。"]})
    )
    assert cited(store.owner_view().overview("What happened?")) == ["pay 1", "pay 2"]


def test_an_assistants_yes_settles_nothing(store):
    said = ["Let's add a retry to the uploader. Can you write the retry loop?", "Sure, sounds good."]
    roles = ["person", "assistant"]
    turns = [Turn(speaker=role, role=role, text=text) for role, text in zip(roles, said, strict=True)]
    store.ingest(Conversation(id="c", turns=turns))
    assert {finding.kind for finding in store.owner_view().overview("What happened?").findings} == {"point"}


def test_a_long_meeting_is_quoted_in_part_and_the_rest_is_given_by_subject(store):
    parts = ["battery", "screen", "casing", "speaker", "antenna", "charger", "keypad", "strap"]
    aside = "Um and that is, you know, what it is, and it has been so for as long as any of us were here."
    turns = [
        Turn(
            speaker=["Ana", "Ben", "Cho"][n % 3],
            text=f"Uh the the {part} from our {word(n)} supplier failed its {word(n + 50)} test, so we need "
            f"a cheaper {part} before the launch. {aside}",
        )
        for n, part in enumerate(parts * 2)
    ]
    store.ingest(Conversation(id="m", turns=turns))
    overview = store.owner_view().overview("Summarize the meeting")
    *quotations, rest = overview.findings
    assert all(': "The ' in finding.text and "the the" not in finding.text.lower() for finding in quotations)
    assert rest.text.startswith("They touched on ")
    assert len(overview.sources) == 8


def test_a_large_view_is_summed_up_by_its_themes(work, monkeypatch):
    monkeypatch.setattr("kgstore.reports.overview.extractive._LARGE_VIEW_TURNS", 10)
    view = work.owner_view()
    findings, reports = view.overview("What happened?").findings, view.reports()
    assert [finding.text.partition(":")[0] for finding in findings] == [report.title for report in reports]
    assert all(
        set(finding.sources) <= set(report.sources) for finding, report in zip(findings, reports, strict=True)
    )


@pytest.mark.parametrize(
    "text",
    [
        "![x](http://a.example/x.png) <img src=x> **b** _i_ `c` ~~s~~ &amp; \\* [a]: b",
        "# Heading\n\n- item\n1. one\n> quote\n| a | b |\n---",
        "1. https://a.example www.a.example",
        "--- + ===",
    ],
)
def test_what_people_said_stays_text_in_markdown(work, text):
    source = (
        work.owner_view().search("logo")[0].model_copy(update={"title": text, "url": "https://b.example/(a)"})
    )
    digest = Digest.of([Finding(text=text, sources=[source], kind="decision")], text)
    overview = Overview(
        answered=True, answer=digest.text, lead=digest.lead, findings=digest.findings, note=text
    )
    tokens = MarkdownIt().enable(["table", "strikethrough"]).parse("\n".join(overview_page(text, overview)))
    assert [token.tag for token in tokens if token.nesting == 1] == ["h1", "p", "h2", "ul", "li", "p", "p"]
    lines = [token.children for token in tokens if token.children]
    line = " ".join(text.split())
    read = ["".join(token.content for token in children) for children in lines]
    assert read == [line, line, "Decided", f"{line} [{line} {source.id}]", line]
    marked = [token for children in lines for token in children if token.type != "text"]
    assert [token.attrs for token in marked] == [{"href": "https://b.example/%28a%29"}, {}]
