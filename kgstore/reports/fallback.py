"""Carries an overview on without the language model, at each step where the model's reply cannot be used."""

from collections.abc import Callable, Sequence
from typing import ParamSpec, TypeVar

from kgstore.model import Evidence
from kgstore.reports.asked import Asked
from kgstore.reports.drift import NEW_TURNS, Guide, findings_in
from kgstore.reports.model import Finding, Part, ReplyError

Arguments = ParamSpec("Arguments")
Result = TypeVar("Result")


class Fallback:
    """For one overview."""

    def __init__(self) -> None:
        self.was_used = False

    def around(
        self, step: Callable[Arguments, Result], otherwise: Callable[Arguments, Result]
    ) -> Callable[Arguments, Result]:
        def call(*arguments: Arguments.args, **keywords: Arguments.kwargs) -> Result:
            try:
                return step(*arguments, **keywords)
            except ReplyError:
                self.was_used = True
                return otherwise(*arguments, **keywords)

        return call


class FallbackGuide:
    """Where `guide` fails, this quotes the turns that were found and asks no follow-up question."""

    def __init__(self, guide: Guide, asked: Asked, fallback: Fallback) -> None:
        self._guide, self._asked, self._fallback = guide, asked, fallback

    def first_questions(self, question: str, part: Part) -> Sequence[str]:
        return self._fallback.around(self._guide.first_questions, lambda question, part: ())(question, part)

    def read(
        self, question: str, search: str, turns: Sequence[Evidence], community: str
    ) -> tuple[Sequence[Finding], Sequence[str]]:
        return self._fallback.around(
            lambda: self._guide.read(question, search, turns, community),
            lambda: (findings_in(turns, self._asked)[:NEW_TURNS], ()),
        )()
