"""Which aliases go with some turns. It is decided in each reader's own view, so hidden turns play no part."""

from collections import Counter, defaultdict
from collections.abc import Mapping, Sequence

from kgstore.graph.write.aliases import Alias, names_going
from kgstore.graph.write.records import StoredTurn
from kgstore.graph.write.space import Space
from kgstore.language.terms import fold
from kgstore.model import EVERYONE


def aliases_going(
    space: Space, aliases: Sequence[Alias], going: Mapping[str, Sequence[StoredTurn]], is_speaker: bool
) -> list[Alias]:
    """Those with a name that their reader's view would lose. `going` is by conversation key.

    A forgotten speaker takes their aliases along even if others still talk of them. Otherwise a note takes
    none: its writer may forget it, and must not undo the owner's aliases that way.
    """
    going = {
        key: [each for each in turns if is_speaker or each.turn.role != "note"]
        for key, turns in going.items()
    }
    turns = [turn for picked in going.values() for turn in picked]
    if not (aliases and turns):
        return []
    # Only a name that these turns have can go, and most often no alias has one of those.
    names = {name for alias in aliases for name in alias.pair}
    at_stake = names & {name for each in turns for name in _callings(each.turn.speaker, each.turn.speaker_id)}
    at_stake |= {
        name for name, goes in names_going(space, names, going, [turn.key for turn in turns]).items() if goes
    }
    by_reader: defaultdict[str | None, list[Alias]] = defaultdict(list)
    for alias in aliases:
        if alias.pair & at_stake:
            by_reader[alias.reader].append(alias)
    if not by_reader:
        return []
    spoken = _turns_by_name(space, at_stake)
    views: defaultdict[str | None, set[str]] = defaultdict(set, {None: set(spoken)})
    for key, access in space.access(spoken).items():
        for granted in access.readers:
            views[granted].add(key)
    result = []
    for reader, theirs in by_reader.items():
        view = views[reader] | views[EVERYONE]
        if lost := [turn for key in view & going.keys() for turn in going[key]]:
            asked = at_stake & {name for alias in theirs for name in alias.pair}
            gone = _names_gone(space, asked, {key: spoken[key] for key in view}, lost)
            gone.update(fold(each.turn.speaker) for each in lost if is_speaker)
            result += [alias for alias in theirs if alias.pair & gone]
    return result


def _turns_by_name(space: Space, names: set[str]) -> dict[str, Counter[str]]:
    """For each conversation, how many turns the speakers with these names have."""
    spoken = {}
    for conversation in space.all_conversations():
        counts = spoken[conversation.key] = Counter[str]()
        for speaker, turns in conversation.speakers.items():
            counts.update(dict.fromkeys(_callings(*speaker) & names, turns))
    return spoken


def _names_gone(
    space: Space, names: set[str], view: Mapping[str, Counter[str]], going: Sequence[StoredTurn]
) -> set[str]:
    """Those of the folded `names` that the view has now and would not have without these turns."""
    spoken = {name: sum(counts[name] for counts in view.values()) for name in names}
    silenced = Counter(name for each in going for name in _callings(each.turn.speaker, each.turn.speaker_id))
    nodes = names_going(space, names, view, [each.key for each in going])
    return {
        name
        for name in names
        if (spoken[name] or name in nodes) and spoken[name] == silenced[name] and nodes.get(name, True)
    }


def _callings(speaker: str, speaker_id: str | None) -> set[str]:
    """The ways in which an alias can name a speaker."""
    return {fold(speaker), fold(speaker).partition(" ")[0], fold(f"{speaker} ({speaker_id})")}
