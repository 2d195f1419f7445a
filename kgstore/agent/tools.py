"""The tools. Their signatures and docstrings are what agents read, as MCP's schemas and as OpenAPI."""

from collections.abc import Sequence
from typing import Annotated

from pydantic import AliasChoices, Field, JsonValue

from kgstore.agent.bounds import BYTES_A_TOKEN, transcript, within
from kgstore.agent.notes import Notes
from kgstore.agent.replies import Context, Forgotten, Found, Transcript
from kgstore.arguments import checked_name
from kgstore.errors import InputError
from kgstore.ingest.notes import as_asked_by_the_user
from kgstore.model import EVERYONE, MAX_NAME, Answer, Profile, Source
from kgstore.recall.filters import Filters
from kgstore.recall.understand import MAX_QUESTION
from kgstore.reports.model import Overview, OverviewMethod
from kgstore.store import Store

MAX_TOKENS, _LEAST_TOKENS = 4_000, 500
"""In one reply, unless the server is told otherwise."""
READING = ("ask", "search", "read", "show", "overview")
WRITING = ("remember", "forget")

_PAGE = 500
"""Turns."""

_Names = Annotated[list[str], Field(max_length=100)] | str | None
# Agents often write these two filters in the singular.
_Conversations = Annotated[
    _Names,
    Field(
        description="Use only these conversations, by id or title.",
        validation_alias=AliasChoices("conversations", "conversation"),
    ),
]
_Speakers = Annotated[
    _Names,
    Field(
        description="Use only what these people said.", validation_alias=AliasChoices("speakers", "speaker")
    ),
]
_Text = Annotated[str, Field(coerce_numbers_to_str=True)]
_Since = Annotated[
    _Text | None, Field(description="The first day to use: 2024-03-01, 2024-03 or 2024. No time of day.")
]
_Until = Annotated[_Text | None, Field(description="The last day, month or year to use.")]
_At = Annotated[_Text | None, Field(description="Use only what had been said by this day.")]
_K = Annotated[int, Field(ge=1, le=100, description="How many turns to give at most.")]
_Turn = Annotated[_Text, Field(description="The `id` of a cited turn.")]


class Tools:
    """Of what `readers` may read or, with `owner`, of everything. No argument of a tool can widen that."""

    def __init__(
        self, store: Store, readers: Sequence[str], *, owner: bool, read_only: bool, max_tokens: int
    ) -> None:
        if bool(readers) == owner:
            raise InputError(
                "Name the readers whose view to serve, or ask for the owner's: one or the other."
            )
        if max_tokens < _LEAST_TOKENS:
            raise InputError(f"max_tokens is {max_tokens}. It must be at least {_LEAST_TOKENS}.")
        reader = checked_name(readers[0], "reader") if readers else None
        self._view = store.owner_view() if owner else store.view(*readers)
        self._me = None if reader == EVERYONE else reader or store.me
        self._notes = Notes(store, self._view, self._me, [reader] if reader else []) if self._me else None
        self._size = max_tokens * BYTES_A_TOKEN
        self.read_only = read_only
        self.may_write = bool(self._notes) and not read_only

    def ask(
        self,
        question: str,
        k: _K = 10,
        at: _At = None,
        conversations: _Conversations = None,
        speakers: _Speakers = None,
        since: _Since = None,
        until: _Until = None,
    ) -> Answer:
        """Answer one specific question, such as "Where does Ana live?", with the turns that say so."""
        only = _filters(conversations, speakers, since, until)
        for wording in dict.fromkeys([self._in_own_words(question), question]):
            answer = self._view.ask(wording, k=k, at=at or None, me=self._me, **only)
            if answer.answered:
                break
        return within(self._size, answer, f"{question} {answer.answer or ''}")

    def search(
        self,
        text: str,
        k: _K = 10,
        conversations: _Conversations = None,
        speakers: _Speakers = None,
        since: _Since = None,
        until: _Until = None,
    ) -> Found:
        """Find the turns that best match some words, fast. A "quoted phrase" must occur as it is written."""
        found = self._view.search(text, k=k, me=self._me, **_filters(conversations, speakers, since, until))
        return within(self._size, Found(evidence=found))

    def read(
        self,
        conversation: Annotated[str, Field(description="An id or a title.")],
        turn: _Turn | None = None,
        around: Annotated[
            int | None, Field(ge=0, le=100, description="Turns on each side of `turn`.")
        ] = None,
        after: Annotated[_Text | None, Field(description="To go on: the `after` of the last reply.")] = None,
        offset: Annotated[int, Field(ge=0, description="To go on in a long `turn`: the last reply's.")] = 0,
    ) -> Transcript:
        """Read a conversation in order or, with `turn`, that turn's thread or its neighbours."""
        if offset:
            around, after = 0, None
            if turn is None:
                raise InputError("offset counts characters of a turn. Name the turn too.")
        turns = self._view.read(conversation, turn=turn, around=around, after=after, limit=_PAGE + 1)
        return transcript(self._size, turns[:_PAGE], goes_on=len(turns) > _PAGE, offset=offset)

    def show(
        self,
        name: Annotated[str, Field(max_length=MAX_NAME)],
        limit: Annotated[int, Field(ge=1, le=1000, description="Assertions at most.")] = 50,
        conversations: _Conversations = None,
        speakers: _Speakers = None,
        since: _Since = None,
        until: _Until = None,
    ) -> Profile:
        """List what is known of a person or a thing, by relation, with sources."""
        profile = self._view.show(name, limit=limit, **_filters(conversations, speakers, since, until))
        return within(self._size, profile, name)

    def overview(
        self,
        question: Annotated[str, Field(max_length=MAX_QUESTION)],
        method: OverviewMethod = "map-reduce",
        conversations: _Conversations = None,
        speakers: _Speakers = None,
        since: _Since = None,
        until: _Until = None,
    ) -> Overview:
        """Answer a broad question, such as "What are the main themes?". drift also searches for details."""
        only = _filters(conversations, speakers, since, until)
        overview = self._view.overview(question, method=method, read_only=self.read_only, **only)
        return within(self._size, overview, question)

    def context(
        self,
        question: str,
        max_characters: Annotated[int, Field(ge=0, le=100_000)] = 4_000,
        k: _K = 10,
        conversations: _Conversations = None,
        speakers: _Speakers = None,
        since: _Since = None,
        until: _Until = None,
    ) -> Context:
        """A block for a prompt: current facts, then dated, cited passages, marked as quoted data."""
        only = _filters(conversations, speakers, since, until)
        question = self._in_own_words(question)
        return Context(
            context=self._view.context(question, max_characters=max_characters, k=k, me=self._me, **only)
        )

    def remember(
        self,
        text: str,
        metadata: Annotated[
            dict[str, JsonValue] | None, Field(description="Any JSON object. It comes back with the turn.")
        ] = None,
    ) -> Source:
        """Store something that the user said: "I moved to Lisbon." or "User moved to Lisbon."."""
        return within(self._size, self._writable().add(text, metadata))

    def forget(self, conversation: str, turn: _Turn) -> Forgotten:
        """Remove for good a turn that `remember` stored for this user, by its `conversation` and `id`."""
        return Forgotten(turns=self._writable().forget(conversation, turn))

    def _writable(self) -> Notes:
        if self._notes is None or self.read_only:
            raise InputError("This view may only be read.")
        return self._notes

    def _in_own_words(self, question: str) -> str:
        """Where there are no notes, "the user" is more likely somebody whom the speakers talk about."""
        own = as_asked_by_the_user(question)
        return own if own != question and self._notes and self._notes.exist() else question


def _filters(conversations: _Names, speakers: _Names, since: str | None, until: str | None) -> Filters:
    """An agent fills an argument that it has no use for with something empty."""
    return {
        "conversations": conversations or None,
        "speakers": speakers or None,
        "since": since or None,
        "until": until or None,
    }
