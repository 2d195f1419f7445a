"""Decides a conversation's title when turns are added or forgotten."""

from collections.abc import Callable, Sequence

from kgstore.ingest.plan import newest_time
from kgstore.language.terms import words
from kgstore.model import Conversation, Turn


def newest_title(stored_title: str | None, last_place: str, arriving: Conversation) -> str | None:
    """An export that ends before the stored conversation's `last_place` cannot rename it."""
    if stored_title is None:
        return arriving.title
    newest = newest_time(arriving.turns)
    return stored_title if last_place[: len(newest)] > newest else arriving.title or stored_title


def title_without(title: str | None, turns: Sequence[Turn], removed: Sequence[Turn]) -> str | None:
    """Takes out of `title` whatever may have come from the `removed` turns, which are among `turns`.

    A private chat is named after its people, and an AI chat or a thread after its first message.
    """
    if not title or not removed:
        return title
    removed_ids = {turn.id for turn in removed}
    kept = [turn for turn in turns if turn.id not in removed_ids]
    by_people = [turn for turn in turns if turn.role == "person"]
    if by_people and by_people[0].id in removed_ids:
        is_ai_chat = len(by_people) < len(turns) and len({turn.speaker for turn in by_people}) == 1
        if is_ai_chat or (
            _contains(by_people[0].text, title) and not any(_contains(turn.text, title) for turn in kept)
        ):
            return None
    speakers = {turn.speaker for turn in kept}
    gone = {turn.speaker for turn in removed} - speakers
    return without_names(
        title,
        lambda part: (
            part not in speakers and any(_contains(part, name) or _contains(name, part) for name in gone)
        ),
    )


def without_names(title: str | None, is_removed: Callable[[str], bool]) -> str | None:
    """Takes some names out of a title such as "Ana, Ben"."""
    return title and (", ".join(part for part in title.split(", ") if not is_removed(part)) or None)


def _contains(text: str, phrase: str) -> bool:
    return text == phrase or bool(
        words(phrase) and f" {' '.join(words(phrase))} " in f" {' '.join(words(text))} "
    )
