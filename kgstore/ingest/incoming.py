"""A conversation on its way in, in each form that the store may know it by."""

from collections.abc import Sequence
from dataclasses import replace
from functools import cached_property

from kgstore.ingest.masking import Masker
from kgstore.ingest.matching.traces import Traces
from kgstore.ingest.plan import identified
from kgstore.model import Conversation, Turn, as_exported


class Incoming:
    """It is compared with stored turns while both are masked, so masking never makes two turns of one."""

    def __init__(
        self, given: Conversation, masker: Masker, after: Sequence[Turn] = (), *, replaces: bool = True
    ) -> None:
        """`masker` makes the form that is stored. `after` are the stored turns that it continues.

        Where a stored turn differs only in its masks, that one stays, unless this one `replaces` it.
        """
        self.replaces = replaces
        self.given, self._masker = given, replace(masker, masks_secrets=True)

        def masked(by: Masker) -> Conversation:
            turns = tuple(identified(by.turns(given.turns), after))
            return given.model_copy(update={"turns": turns, "title": by.title(given.title)})

        self.chat = self._to_store = masked(self._masker)
        """Masked, and with ids for its turns."""
        self.masked = self._masker.counts.copy()
        """How much the stored form has masked, by kind."""
        self.versions = [self.chat]
        """`chat`, and how it would have been stored with less masked. Their turns correspond."""
        self.is_masked = bool(self.masked)
        if self.is_masked:
            words_only = replace(masker, masks_secrets=False)
            kept = masked(words_only)
            others = [replace(self._masker, redacted=set()), replace(words_only, redacted=set())]
            self.versions += [kept, *map(masked, others if masker.redacted else ())]
            if not masker.masks_secrets:
                self._to_store, self.masked = kept, words_only.counts
        self._by_exported_id: dict[str | None, Turn] = {}
        # Version 0.2.0 stored and forgot a turn under the name of the list or the relay that posted it.
        if (exported := tuple(map(as_exported, given.turns))) != given.turns:
            self.versions.append(given.model_copy(update={"turns": tuple(identified(exported, after))}))
            pairs = zip(self.versions[-1].turns, self.chat.turns, strict=True)
            self._by_exported_id = {
                old.id: new for old, new in pairs if old.speaker != new.speaker and old.id != new.id
            }

    @cached_property
    def traces(self) -> list[Traces]:
        """Of each version."""
        return [Traces(version.turns) for version in self.versions]

    def comparable(self, stored: Sequence[Turn]) -> list[Turn]:
        """Stored turns as `chat` would have them."""
        stored = [self._by_exported_id.get(turn.id, turn) for turn in stored]
        if not self.is_masked:
            return list(stored)
        ids = {
            earlier.id: turn.id
            for version in reversed(self.versions)
            for earlier, turn in zip(version.turns, self.chat.turns, strict=True)
        }
        return [
            masked.model_copy(update={"id": ids[turn.id]}) if turn.id in ids else masked
            for turn, masked in zip(stored, self._masker.turns(stored), strict=True)
        ]

    def to_store(self, turns: Sequence[Turn], stored: Sequence[Turn] = ()) -> list[Turn]:
        """The reverse, for `turns` that come from `chat` and from `comparable(stored)`."""
        if not self.is_masked:
            return list(turns)
        ours = dict(zip(self.chat.turns, self._to_store.turns, strict=True))
        theirs = dict(zip(self.comparable(stored), stored, strict=True))
        forms = theirs | ours if self.replaces else ours | theirs
        return [forms.get(turn, turn) for turn in turns]

    def title_to_store(self, title: str | None, stored: str | None) -> str | None:
        """Likewise. A title that is not this one's stays as it is."""
        if not (self.is_masked and self._masker.title(title) == self.chat.title):
            return title
        is_same = self._masker.title(stored) == self.chat.title
        return stored if is_same and not self.replaces else self._to_store.title

    def hides(self, old: Turn, new: Turn | None) -> bool:
        """Whether replacing or removing a stored turn takes a secret out of the store."""
        return self.is_masked and old != new and self._masker.turn(old) is not old

    def hides_title(self, old: str | None, new: str | None) -> bool:
        return self.is_masked and old != new and self._masker.title(old) != old
