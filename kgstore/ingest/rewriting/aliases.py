"""Decides which aliases a `forget` removes. It looks at each reader's view, so hidden turns play no part."""

from collections import Counter, defaultdict
from collections.abc import Mapping, Sequence

from kgstore.graph.write.aliases import Alias, supported_only_by
from kgstore.graph.write.records import StoredTurn
from kgstore.graph.write.space import Space
from kgstore.language.terms import fold
from kgstore.model import EVERYONE


def aliases_to_remove(
    space: Space, aliases: Sequence[Alias], removed: Mapping[str, Sequence[StoredTurn]], is_speaker: bool
) -> list[Alias]:
    """The aliases with a name that their reader's view would lose. `removed` is by conversation key.

    A forgotten speaker's aliases are removed even if others still talk of them. Otherwise a note removes
    no alias: its writer may forget it, and must not undo the owner's aliases that way.
    """
    removed = {
        key: [old for old in turns if is_speaker or old.turn.role != "note"] for key, turns in removed.items()
    }
    all_removed = [old for turns in removed.values() for old in turns]
    if not (aliases and all_removed):
        return []
    # Only a name that these turns have can be lost, and most often no alias has such a name.
    names = {name for alias in aliases for name in alias.pair}
    asserted = supported_only_by(space, names, removed, all_removed)
    at_risk = names.intersection(_turns_by_name(all_removed)) | {name for name in asserted if asserted[name]}
    by_reader: defaultdict[str | None, list[Alias]] = defaultdict(list)
    for alias in aliases:
        if alias.pair & at_risk:
            by_reader[alias.reader].append(alias)
    if not by_reader:
        return []
    spoken = _spoken_by_conversation(space, at_risk)
    views: defaultdict[str | None, set[str]] = defaultdict(set, {None: set(spoken)})
    for key, access in space.access(spoken).items():
        for granted in access.readers:
            views[granted].add(key)
    result = []
    for reader, own_aliases in by_reader.items():
        view = views[reader] | views[EVERYONE]
        if in_view := [old for key in view & removed.keys() for old in removed[key]]:
            own_names = at_risk & {name for alias in own_aliases for name in alias.pair}
            lost = _lost_names(space, own_names, {key: spoken[key] for key in view}, in_view)
            lost.update(fold(old.turn.speaker) for old in in_view if is_speaker)
            result += [alias for alias in own_aliases if alias.pair & lost]
    return result


def _spoken_by_conversation(space: Space, names: set[str]) -> dict[str, Counter[str]]:
    """For each conversation, how many turns the speakers with these names have."""
    spoken = {}
    for conversation in space.all_conversations():
        counts = spoken[conversation.key] = Counter[str]()
        for speaker, turns in conversation.speakers.items():
            counts.update(dict.fromkeys(_names_of(*speaker) & names, turns))
    return spoken


def _lost_names(
    space: Space, names: set[str], view: Mapping[str, Counter[str]], removed: Sequence[StoredTurn]
) -> set[str]:
    """The folded `names` that the view has now, and would not have without the `removed` turns."""
    spoken = {name: sum(counts[name] for counts in view.values()) for name in names}
    lost_turns, asserted = _turns_by_name(removed), supported_only_by(space, names, view, removed)
    return {
        name
        for name in names
        if (spoken[name] or name in asserted)
        and spoken[name] == lost_turns[name]
        and asserted.get(name, True)
    }


def _turns_by_name(turns: Sequence[StoredTurn]) -> Counter[str]:
    return Counter(name for old in turns for name in _names_of(old.turn.speaker, old.turn.speaker_id))


def _names_of(speaker: str, speaker_id: str | None) -> set[str]:
    """An alias can name a speaker in full, by first name, or together with their id."""
    return {fold(speaker), fold(speaker).partition(" ")[0], fold(f"{speaker} ({speaker_id})")}
