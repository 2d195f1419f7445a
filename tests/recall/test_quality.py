"""Floors for recall and for right answers, so that a regression shows without the benchmarks' data.

No weight is fitted on these questions. Each floor is a few questions under what is reached, since the models'
scores differ a little between processors.
"""

import tomllib
from pathlib import Path
from statistics import fmean

import pytest

from kgstore import Conversation, Turn
from tests.benchmarks.scores import answer_f1, recall
from tests.benchmarks.sets import Question

WORK_TALK = tomllib.loads((Path(__file__).parent / "data" / "work_talk.toml").read_text(encoding="utf-8"))
QUESTIONS = list(map(Question.of, WORK_TALK["questions"]))
ANSWERABLE = [question for question in QUESTIONS if question.answerable]


@pytest.fixture(scope="module")
def view(new_store):
    store = new_store()
    for conversation in WORK_TALK["conversation"]:
        turns = [
            Turn(
                id=id,
                at=at,
                speaker=speaker,
                text=text,
                role="assistant" if speaker == "assistant" else "person",
            )
            for id, at, speaker, text in conversation["turns"]
        ]
        store.ingest(Conversation(id=conversation["id"], turns=turns))
    return store.owner_view()


def test_search_finds_the_evidence(view):
    found = [[hit.id for hit in view.search(question.question)] for question in ANSWERABLE]
    assert fmean(recall(question, ids, 5) for question, ids in zip(ANSWERABLE, found, strict=True)) >= 0.72


def test_ask_finds_the_evidence_and_answers_or_declines(view):
    answers = {question: view.ask(question.question) for question in QUESTIONS}
    recalls = [recall(question, [hit.id for hit in answers[question].evidence], 5) for question in ANSWERABLE]
    given = {question: answer.answer for question, answer in answers.items() if answer.answered}
    f1s = [answer_f1(question, text) for question, text in given.items() if question.answerable]
    likeliest = [answer_f1(each, answers[each].answer or answers[each].guess or "") for each in ANSWERABLE]
    assert fmean(recalls) >= 0.73
    assert sum(f1 >= 0.5 for f1 in f1s) >= 38, "right answers"
    assert sum(f1 >= 0.5 for f1 in likeliest) >= 56, "right answers or guesses"
    assert f1s.count(0) <= 11, "wrong answers"
    assert len(given) - len(f1s) <= 4, "answers to questions that have none"
