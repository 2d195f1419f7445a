"""Goes through a space's conversations for the windows to send, and makes the request for each."""

from collections import deque
from collections.abc import Callable, Iterator

from kgstore.graph.write.space import Space
from kgstore.index import Filter
from kgstore.ingest.enrichment.items import Items
from kgstore.ingest.enrichment.saving import turns_around
from kgstore.ingest.enrichment.windows import Transcript, Window
from kgstore.llm.budget import Budget, estimated_tokens
from kgstore.llm.client import read_prompt

_MAX_ITEMS, _TOKENS_PER_ITEM = 40, 110
"""The model is asked for no more items than its reply has room for."""


class Requests:
    """`budget` returns the present limits, which shrink if the endpoint's context turns out smaller."""

    def __init__(self, space: Space, only: Filter, fresh: bool, budget: Callable[[], Budget]) -> None:
        self.prompt, self._schema = read_prompt("ingest/enrichment/extract"), Items.model_json_schema()
        self._space, self._only, self._fresh, self._budget = space, only, fresh, budget
        stored = (
            space.all_conversations()
            if only.conversations is None
            else space.conversations(only.conversations).values()
        )
        self.conversations = deque(
            conversation.key
            for conversation in sorted(stored, key=lambda conversation: conversation.id)
            if fresh or conversation.enriched < conversation.speakers.total()
        )
        """The keys of the conversations that may still have a window."""
        self._taken: set[tuple[str, int]] = set()

    def windows(self) -> Iterator[Window]:
        """Each is checked just before it is yielded, so that no turn is sent after it was forgotten."""
        while self.conversations:
            stored = self._space.turns(key := self.conversations[0])
            transcript = Transcript(
                key, [old for old in stored if self._only.admits(old.turn.speaker, old.turn.at)]
            )
            unread = (passage for passage in transcript.unread(self._fresh) if passage.key not in self._taken)
            for window in transcript.windows(unread, self._room):
                if turns_around(self._space, window) is None:
                    break
                self._taken.update(passage.key for passage in window.to_read)
                yield window
            else:
                self.conversations.popleft()

    def put_back(self, window: Window) -> None:
        """Its passages will be in a later window."""
        self._taken.difference_update(passage.key for passage in window.to_read)
        self.conversations.append(window.conversation)

    def data(self, window: Window) -> dict[str, object]:
        limit = max(1, min(_MAX_ITEMS, self._budget().output // _TOKENS_PER_ITEM))
        return {"limit": limit, "lines": window.lines}

    def tokens(self, window: Window) -> int:
        return estimated_tokens(self.prompt, self.data(window), self._schema)

    def _room(self) -> int:
        return self._budget().room(self.prompt, self.data(Window("", (), ())), self._schema)
