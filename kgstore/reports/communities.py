"""A community with the turns that its report reads: what the report's key and its material are made from."""

from collections import Counter
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple

from kgstore.graph.keys import digest
from kgstore.graph.read.report_turns import ReadTurn
from kgstore.graph.rows import moment_from
from kgstore.model import Source
from kgstore.reports.model import Material, Passage, Setting
from kgstore.reports.strands import Standing
from kgstore.reports.things import Wording


class Placed(NamedTuple):
    turn: ReadTurn
    things: Sequence[str]
    """The members of its community that it mentions."""
    standing: Standing


@dataclass(frozen=True)
class Community:
    id: str
    members: Mapping[str, Wording]
    turns: Sequence[Placed]
    unread: int
    """How many more turns it has."""
    conversation_ids: Mapping[str, str]

    @cached_property
    def membership_revision(self) -> str:
        return digest(sorted(self.members))

    @cached_property
    def source_revision(self) -> str:
        """Made of ids and words, never of keys, so that it is the same in any space."""
        ids = self.conversation_ids
        return digest(
            [(each.text, each.kind, ids[each.conversation]) for each in self.members.values()],
            [
                (ids[turn.conversation], turn.id, turn.speaker, turn.at, turn.text, turn.assertions, things)
                for turn, things, _ in self.turns
            ],
            [
                (*figures, turn.role, reply and (reply.id, reply.speaker, reply.role, reply.at, reply.text))
                for turn, _, (*figures, reply) in self.turns
            ],
            *([self.unread] if self.unread else []),
        )

    @property
    def conversations(self) -> list[str]:
        spelt_in = {wording.conversation for wording in self.members.values()}
        return sorted(spelt_in | {each.turn.conversation for each in self.turns})

    def material(self) -> Material:
        counts = Counter(key for each in self.turns for key in each.things)
        ranked = sorted(self.members, key=lambda key: (-counts[key], -key.count(" "), key))
        passages = (
            Passage(
                source=self._source(turn),
                assertions=tuple(turn.assertions),
                mentions=tuple(self.members[key].text for key in things),
                setting=self._setting(turn, standing),
            )
            for turn, things, standing in self.turns
        )
        members = [self.members[key] for key in ranked]
        return Material(
            members=tuple(each.text for each in members),
            passages=tuple(passages),
            kinds={each.text: each.kind for each in members},
            unread=self.unread,
        )

    def _setting(self, turn: ReadTurn, standing: Standing) -> Setting:
        # An assistant agrees to everything, so its reply settles nothing.
        reply = standing.reply if standing.reply and standing.reply.role != "assistant" else None
        return Setting(
            **standing._asdict() | {"reply": self._source(reply) if reply else None},
            is_unanswered=standing.reply is None,
            by_assistant=turn.role == "assistant",
        )

    def _source(self, turn: ReadTurn) -> Source:
        return Source(
            conversation=self.conversation_ids[turn.conversation],
            id=turn.id,
            speaker=turn.speaker,
            at=moment_from(turn.at),
            text=turn.text,
        )
