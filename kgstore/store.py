"""`Store`: one space of a Neo4j database, and everything that changes it."""

import logging
import os
import uuid
from collections import Counter
from collections.abc import Iterable, Iterator, Mapping
from concurrent.futures import Executor
from contextlib import contextmanager
from datetime import date, datetime, tzinfo
from functools import partial
from typing import TYPE_CHECKING, BinaryIO, Literal, Self

from neo4j import Driver
from pydantic import JsonValue, ValidationError

from kgstore.arguments import checked_name, invalid
from kgstore.errors import IngestError, IngestInterrupt, InputError, NotFoundError
from kgstore.graph.backup import restore_records
from kgstore.graph.database import Database
from kgstore.graph.read.view import ViewReads
from kgstore.graph.rows import EmbeddingModel
from kgstore.graph.write import links, tokens
from kgstore.graph.write.access import AccessChange
from kgstore.graph.write.aliases import Alias, remove_aliases, set_aliases, stored_aliases
from kgstore.graph.write.records import Marker, StoredConversation
from kgstore.graph.write.repair import damaged, outdate_incomplete, repair
from kgstore.graph.write.space import Space
from kgstore.inference.embedder import Embedder
from kgstore.inference.models import DEFAULT_MODEL, Models
from kgstore.ingest import redact as redaction
from kgstore.ingest.derive import rules
from kgstore.ingest.destination import Destination, embedder_of
from kgstore.ingest.forget import Selection, forget, preview
from kgstore.ingest.intake import IngestOptions, Intake
from kgstore.ingest.live import as_added, markers_on
from kgstore.ingest.pipeline import Pipeline
from kgstore.ingest.rewrite import rewrite
from kgstore.language.terms import fold
from kgstore.model import (
    Conversation,
    Forgetting,
    IngestSummary,
    Purge,
    Redaction,
    Role,
    Token,
    Turn,
    well_formed,
)
from kgstore.progress import Progress, silent
from kgstore.recall.corpora import Corpora
from kgstore.settings import Settings
from kgstore.view import Shared, View

if TYPE_CHECKING:
    from kgstore.formats import ReadOptions
    from kgstore.ingest.inputs import Input

_log = logging.getLogger(__name__)


class Store:
    """A memory. Open it with `Store.open`; it is safe to share between threads."""

    def __init__(
        self,
        database: Database,
        space: str,
        settings: Settings,
        progress: Progress,
        corpora: Corpora | None = None,
    ) -> None:
        self.space = space
        self.me = settings.me or "me"
        """What the owner is called in conversations."""
        self._database, self._settings, self._progress = database, settings, progress
        self._space = Space(database, space)
        self._models = Models(settings.cache, progress)
        self._shared = Shared(
            settings,
            progress,
            corpora or Corpora(settings.home),
            self._embedder_for,
            lambda: self._models.answering(settings),
            self._tell_if_outdated,
            self._update,
        )
        self._told_of_reindex = False

    @classmethod
    def open(
        cls,
        space: str | None = None,
        *,
        driver: Driver | None = None,
        database: str | None = None,
        settings: Settings | None = None,
        progress: Progress = silent,
    ) -> Self:
        """Opens `space` on `driver`, else on `NEO4J_URI`, else on the local Neo4j, which it starts.

        A driver that is passed in is never closed. `settings` default to the environment's.
        """
        settings = settings or Settings()
        space = checked_name(settings.space if space is None else space, "space")
        opened = Database.open(settings, driver, database or settings.neo4j_database, progress)
        return cls(opened, space, settings, progress)

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    def close(self) -> None:
        """Closes the connection. The local Neo4j goes on running."""
        self._database.close()

    def in_space(self, space: str) -> Self:
        """Another space, on this store's connection and caches. Closing either store closes both."""
        name = checked_name(space, "space")
        return type(self)(self._database, name, self._settings, self._progress, self._shared.corpora)

    def init(self) -> None:
        """Creates our schema on a server that is not ours. Until then, nothing is written there."""
        self._database.set_up()

    def view(self, *readers: str) -> View:
        """What any of `readers` may read. With none, that is what `everyone` may: never everything."""
        names = [checked_name(reader, "reader") for reader in readers if reader.strip()]
        return View(
            partial(self._shared.corpora.reads, self._database, self._space.keys, names), self._shared
        )

    def owner_view(self) -> View:
        """Everything in the space."""
        return View(partial(self._shared.corpora.reads, self._database, self._space.keys, None), self._shared)

    def ingest(
        self,
        *inputs: "Input",
        readers: str | Iterable[str] = (),
        members: bool = False,
        me: str | None = None,
        format: str | None = None,
        conversation: str | None = None,
        date_order: Literal["dmy", "mdy", "ymd"] | None = None,
        encoding: str | None = None,
        timezone: str | tzinfo | None = None,
        date: str | date | None = None,
        include_forgotten: bool = False,
        keep_secrets: bool = False,
        executor: Executor | None = None,
    ) -> IngestSummary:
        """Stores files, folders, zips, binary streams, `Conversation`s and lists of messages.

        Twice equals once. The options are those of `kgstore ingest`. If some input cannot be read, the rest
        is stored and `IngestError` is raised. With an `executor`, its workers parse and embed the turns.
        """
        # Imported here, because readers have no use for the formats' parsers.
        from kgstore.ingest.inputs import read_options

        reading = read_options(format, me or self._settings.me, date_order, encoding, timezone, date)
        options = IngestOptions(_readers(readers), members, include_forgotten, keep_secrets=keep_secrets)
        renamed = None if conversation is None else checked_name(conversation, "conversation id")
        return self._ingest(inputs, reading, options, renamed, executor)

    def _ingest(
        self,
        inputs: "Iterable[Input]",
        reading: "ReadOptions",
        options: IngestOptions,
        conversation: str | None,
        executor: Executor | None,
    ) -> IngestSummary:
        from kgstore.ingest.inputs import Remarks, counted, found_in

        remarks = Remarks()
        skipped, failures = remarks.skipped, remarks.failures
        exports, total = counted([found_in(given, reading, conversation, remarks) for given in inputs])
        if total == 0:
            nothing = tuple(failures) or (
                "There is no turn to ingest. Pass a file that holds a conversation.",
            )
            raise IngestError(IngestSummary(skipped=skipped, failures=nothing))
        destination = self._destination(executor)
        with self._progress("Storing turns", total) as advance:
            intake = Intake(destination, options, advance, skipped, failures, remarks.passed_over)
            try:
                summary = self._take(intake, exports)
            except KeyboardInterrupt:
                raise IngestInterrupt(intake.summary()) from None
        if failures:
            raise IngestError(summary)
        return summary

    def _take(self, intake: Intake, exports: Iterable[Iterable[Conversation]]) -> IngestSummary:
        try:
            intake.take(exports)
        finally:
            if intake.hides_secrets:
                self._shared.corpora.clear(self._space.keys.space)
        if not intake.hides_secrets:
            return intake.summary()
        redaction.note_redaction(self._space)
        return intake.summary().model_copy(update={"purge": self._note_deletion()})

    def restore(
        self, backup: str | os.PathLike[str] | BinaryIO, *, executor: Executor | None = None
    ) -> IngestSummary:
        """Loads the owner's turn-file export: its turns, then its grants, aliases and markers.

        The file decides who may read what, so it must be one that you trust.
        """
        from kgstore.ingest.inputs import read_options
        from kgstore.interop.backup import open_backup

        reading = read_options("turns", self._settings.me, None, "utf-8", None, None)
        options = IngestOptions(keep_secrets=True, is_restore=True)
        with open_backup(backup) as (turn_file, has_turns, records):
            summary = (
                self._ingest([turn_file], reading, options, None, executor) if has_turns else IngestSummary()
            )
        restore_records(self._space, records)
        return summary

    def add(
        self,
        conversation: str,
        *,
        speaker: str,
        text: str,
        id: str | None = None,
        at: datetime | None = None,
        role: Role = "person",
        speaker_id: str | None = None,
        thread: str | None = None,
        assertions: Iterable[tuple[str, str, str]] | None = None,
        url: str | None = None,
        metadata: Mapping[str, JsonValue] | None = None,
        readers: str | Iterable[str] = (),
        keep_secrets: bool = False,
    ) -> Turn:
        """Stores one live turn, and returns it as stored. Unless given, its id is new and its time is now.

        The `id` of a stored turn corrects that turn, which keeps its time and thread unless they are given.
        """
        fields = {"speaker": speaker, "speaker_id": speaker_id, "role": role, "text": text, "thread": thread}
        fields |= {"id": uuid.uuid4().hex[:16] if id is None else id, "url": url}
        try:
            turn = Turn.model_validate({**fields, "at": at, "assertions": assertions, "metadata": metadata})
            live = Conversation(id=conversation, turns=())
        except ValidationError as error:
            raise invalid(error) from None
        possible = markers_on(self._space.keys, live.id or "", turn, is_new=id is None)
        options = IngestOptions(_readers(readers), markers=possible, keep_secrets=keep_secrets)
        intake = Intake(self._destination(), options, lambda _: None, Counter(), [])
        stored = None if id is None else self._space.turn(live.id or "", turn.id or "")
        given, turn = turn, as_added(intake.masker.turn(turn), stored)
        given = given.model_copy(update={"at": turn.at, "thread": turn.thread, "edited_at": turn.edited_at})
        summary = self._take(intake, [[live.model_copy(update={"turns": (given,)})]])
        if summary.skipped:
            raise InputError(
                f'The turn was not stored: it, its speaker or conversation "{live.id}" was forgotten. '
                "Use another, or ingest with include_forgotten."
            )
        if summary.failures:
            raise InputError(
                f'The turn was not stored: in conversation "{live.id}", the id "{turn.id}" is that of '
                "another speaker's turn. Give it an id of its own."
            )
        return turn

    def grant(self, reader: str, *conversations: str) -> None:
        """Lets `reader` read the conversations with these ids."""
        self._change_access(conversations, AccessChange(grant=_readers(reader)))

    def revoke(self, reader: str, *conversations: str) -> None:
        """Takes the grant away, and keeps later ingests from making it again."""
        self._change_access(conversations, AccessChange(revoke=_readers(reader)))

    def readers(self, conversation: str) -> list[str] | None:
        """Who has been granted a conversation, or None if there is no such conversation."""
        key = self._space.keys.conversation(checked_name(conversation, "conversation id"))
        access = self._space.access([key]).get(key)
        return sorted(access.readers) if access else None

    def create_token(self, *readers: str, read_only: bool = False) -> Token:
        """A bearer token for `serve`, with its secret, this once. Put the person first, then their groups."""
        if not readers:
            raise InputError("Name the readers whose view the token is to give.")
        names = dict.fromkeys(checked_name(reader, "reader") for reader in readers)
        return tokens.create_token(self._space, list(names), read_only)

    def tokens(self) -> list[Token]:
        """Oldest first, without their secrets."""
        return tokens.stored_tokens(self._space)

    def revoke_token(self, id: str) -> None:
        """It holds from the next request on."""
        if not tokens.remove_token(self._space, checked_name(id, "token id")):
            # The id is left out, in case a secret was passed for it.
            raise NotFoundError(
                f'Space "{self.space}" has no token with that id. `kgstore token list` shows them.'
            )

    def authenticate(self, secret: str) -> Token | None:
        """The token that has this secret, in whichever space of the database."""
        return tokens.token_with(self._database, secret)

    def link(self, label: str, property: str, *, dry_run: bool = False) -> links.Linking:
        """Joins each name to the one other node with `label` whose `property` is it, or its speaker's id."""
        label, property = checked_name(label, "label"), checked_name(property, "property")
        return links.link(self._space, label, property, dry_run)

    def unlink(
        self, label: str | None = None, property: str | None = None, *, dry_run: bool = False
    ) -> links.Linking:
        """Removes the edges that `link` made: all of them, or those made with `label` and `property`."""
        label = None if label is None else checked_name(label, "label")
        property = None if property is None else checked_name(property, "property")
        return links.unlink(self._space, label, property, dry_run)

    def alias(
        self,
        name: str,
        other: str,
        *,
        readers: str | Iterable[str] = (),
        apart: bool = False,
        remove: bool = False,
    ) -> None:
        """Says that two names are one person or, with `apart`, two. Only the owner and `readers` are told.

        `remove` takes that back: from `readers` if there are any, else altogether.
        """
        name, other = checked_name(name, "name"), checked_name(other, "name")
        if fold(name) == fold(other):
            raise InputError(f'"{name}" and "{other}" are one name already. An alias takes two.')
        told, alias = _readers(readers), Alias((name, other), apart, None)
        if not remove:
            set_aliases(self._space, [alias._replace(reader=reader) for reader in (None, *sorted(told))])
        elif stored := [each for each in stored_aliases(self._space) if each.pair == alias.pair]:
            remove_aliases(self._space, [each for each in stored if not told or each.reader in told])
        else:
            raise NotFoundError(f'There is no alias of "{name}" and "{other}". Check the spelling of both.')

    def forget(
        self,
        *,
        conversation: str | None = None,
        turn: str | None = None,
        speaker: str | None = None,
        everything: bool = False,
        dry_run: bool = False,
    ) -> Forgetting:
        """Removes a conversation, a `turn` of it, a speaker's turns or `everything`, and what came of it."""
        if [conversation is not None, speaker is not None, everything].count(True) != 1 or (
            turn is not None and conversation is None
        ):
            raise InputError(
                "Name one thing to forget: a conversation, a turn of one, a speaker, or everything."
            )
        if conversation is not None:
            turn = None if turn is None else checked_name(turn, "turn id")
            selection = Selection.conversation(
                self._space, checked_name(conversation, "conversation id"), turn
            )
        elif speaker is not None:
            selection = Selection.speaker(self._space, checked_name(speaker, "speaker"))
        else:
            selection = Selection.everything()
        seen = preview(self._space, selection)
        if dry_run:
            return seen.forgetting
        destination = self._destination() if selection.picks else None
        with self._erasing("Forgetting turns", seen.forgetting.turns, destination) as pipeline:
            forget(self._space, destination, pipeline, selection, seen)
        return seen.forgetting.model_copy(update={"purge": self._note_deletion()})

    def redact(self, text: str | None = None, *, dry_run: bool = False) -> Redaction:
        """Masks the secrets in stored turns or, instead, the words of `text`, which then stay out."""
        masker = redaction.masker_for(self._space, self._settings.cache, text and well_formed(text))
        if text and not dry_run:  # First, so that no other writer adds the words meanwhile.
            self._space.mark([Marker(self._space.keys.redactions(), frozenset(masker.redacted))])
        with self._progress("Reading turns", None):
            seen = redaction.preview(self._space, masker)
        if dry_run or not (seen.conversations or seen.damaged):
            return seen.redaction
        destination = self._destination()
        with self._erasing("Masking turns", seen.redaction.turns, destination) as pipeline:
            redaction.redact(destination, pipeline, masker, seen)
        return seen.redaction.model_copy(update={"purge": self._note_deletion()})

    @contextmanager
    def _erasing(self, task: str, turns: int, destination: Destination | None) -> Iterator[Pipeline]:
        """The index is dropped after the text is removed, and also before, in case this is killed."""
        self._note_deletion()
        self._shared.corpora.clear(self._space.keys.space)
        try:
            with (
                self._progress(task, turns) as advance,
                Pipeline(
                    self._space, self._models, destination.model if destination else None, advance
                ) as pipeline,
            ):
                yield pipeline
        finally:
            self._shared.corpora.clear(self._space.keys.space)

    def _note_deletion(self) -> Purge:
        """Call it after the commit too, since a purge that ran in between has cleared the earlier mark."""
        return "pending" if self._database.note_deletion() else "out of reach"

    def embed(self, text: str) -> list[float]:
        """The unit vector of `text` by this space's model, to compare with a turn's `vector` in Cypher."""
        return [float(each) for each in self._embedder().embed(well_formed(text))]

    def reindex(self) -> int:
        """Derives again each turn that an older extractor or another embedding model derived. Counts them.

        It first repairs what deleting our nodes in Cypher has left.
        """
        broken = damaged(self._space)
        repair(self._space, broken)
        conversations = self._space.all_conversations()
        if outdate_incomplete(self._space, [each.key for each in conversations]) or broken:
            self._shared.corpora.clear(self._space.keys.space)
        if not conversations:
            return 0
        recorded = self._space.embedding_model()
        model = self._settings.embedding_model or (recorded.name if recorded else DEFAULT_MODEL)
        destination = Destination(self._space, self._models, self._models.embedder(model))
        destination.embedder.embed("")  # A model that does not load must not be recorded.
        self._space.record_model(destination.model)
        return self._derive_again(destination, conversations)

    def _derive_again(self, destination: Destination, conversations: Iterable[StoredConversation]) -> int:
        with self._progress("Deriving turns", None) as advance, destination.pipeline(advance) as pipeline:
            rewrite(self._space, destination, pipeline, [each.key for each in conversations])
        return pipeline.receipt.derived

    def _update(self, reads: ViewReads) -> None:
        if reads.catalog.derived_by - {rules()}:
            stored = self._space.conversations(reads.conversations).values()
            self._derive_again(self._destination(), [each for each in stored if each.derived_by != rules()])

    def _tell_if_outdated(self, reads: ViewReads) -> None:
        if reads.catalog.derived_by - {rules()} and not self._told_of_reindex:
            self._told_of_reindex = True
            _log.warning(
                "An older kgstore derived some of these turns. `kgstore reindex` brings them up to date."
            )

    def _change_access(self, conversations: Iterable[str], change: AccessChange) -> None:
        ids = {
            self._space.keys.conversation(name): name
            for each in conversations
            if (name := checked_name(each, "conversation id"))
        }
        stored = self._space.conversations(ids)
        if missing := [name for key, name in ids.items() if key not in stored]:
            raise NotFoundError(
                f'There is no conversation "{missing[0]}", so nothing changed. `kgstore list` shows ids.'
            )
        self._space.change_access(dict.fromkeys(ids, change))

    def _embedder(self) -> Embedder:
        return self._embedder_for(self._space.embedding_model())

    def _embedder_for(self, recorded: EmbeddingModel | None) -> Embedder:
        return embedder_of(self.space, recorded, self._models, self._settings.embedding_model)

    def _destination(self, executor: Executor | None = None) -> Destination:
        return Destination(self._space, self._models, self._embedder(), executor)


def _readers(readers: str | Iterable[str]) -> frozenset[str]:
    return frozenset(
        checked_name(reader, "reader") for reader in ([readers] if isinstance(readers, str) else readers)
    )
