"""Whether a name is a person's, an organisation's or a place's, by its own words and those beside it."""

from collections.abc import Set

import regex

from kgstore.language.extraction.lexicon import NAMES, ROLES
from kgstore.model import MentionKind
from kgstore.wordlists import word_set

TITLES = word_set("language/titles")
_FIRST_NAMES = word_set("language/short_forms")
_WORD = regex.compile(r"\p{L}++")
_BEFORE_PEOPLE = ROLES | NAMES["before_people"]
_REACH = 24


def kind_of(line: str, start: int, end: int, people: Set[str]) -> MentionKind:
    """Of the name at that span. Where nothing tells, it is a thing. `people` have just spoken."""
    name, lead = line[start:end].lower(), line[max(start - _REACH, 0) : start].lower()
    own, before = _WORD.findall(name) or [name], _WORD.findall(lead)[-3:] if lead.endswith(" ") else []
    cues = {" ".join(before[at:]) for at in range(len(before))}
    after = line[end : end + _REACH].split()[:1] if line[end : end + 1] == " " else []
    if lead.endswith("@") or name in people:
        return "person"
    if len(own) > 1 and not NAMES["organisation_ends"].isdisjoint({own[0], own[-1]}):
        return "organisation"
    if name in NAMES["places"] or (len(own) > 1 and not NAMES["place_ends"].isdisjoint({own[0], own[-1]})):
        return "place"
    if own[0] in _FIRST_NAMES or (len(own) > 1 and own[0] in TITLES) or cues & _BEFORE_PEOPLE:
        return "person"
    if cues & NAMES["before_organisations"]:
        return "organisation"
    if cues & NAMES["before_places"]:
        return "place"
    return "person" if NAMES["after_people"].intersection(after) and "the" not in cues else "thing"
