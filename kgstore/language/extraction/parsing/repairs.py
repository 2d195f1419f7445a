"""Corrects the mistakes that the parser makes most often in conversation."""

from kgstore.language.extraction.parsing.syntax import SUBJECTS, ParsedSentence, Word
from kgstore.language.lexicon import VERBS, WORDS

_CLITICS = {
    "'ve": "have",
    "'ll": "will",
    "'d": "would",
    "'s": "be",
    "'m": "be",
    "'re": "be",
    "wo": "will",
    "ca": "can",
}


def repair(sentence: ParsedSentence) -> ParsedSentence:
    """Changes the tree in place, and returns `sentence`."""
    for step in (
        _retag,
        _find_verb,
        _find_liking,
        _drop_stray_words,
        _drop_alternative,
        _find_named_object,
        _find_subject,
        _find_destination,
        _free_noun_from_date,
        _join_neighbours,
        _join_name,
        _drop_gapped,
        _lift_preposition,
        _lower_preposition,
        _lift_activity,
        _find_particle,
    ):
        for word in sentence.words:
            step(word)
    return sentence


def _retag(word: Word) -> None:
    if word.is_verb and word.lower in _CLITICS:
        is_perfect = word.lower == "'s" and word.dep == "aux" and word.head and word.head.tag == "VBN"
        word.lemma = "have" if is_perfect else _CLITICS[word.lower]
    elif word.tag == "VBG" and word.first("det"):  # "A poetry reading."
        word.pos, word.tag, word.lemma = "NOUN", "NN", word.lower


def _find_verb(root: Word) -> None:
    """In "our cluster runs on Linux", "runs" is a verb and not a plural."""
    if root.head or root.tag != "NNS" or root.lemma not in VERBS["stative"]:
        return
    before = [child for child in root.children if child.start < root.start]
    if before and before[-1].dep == "compound" and root.first("prep", "appos"):
        root.pos, root.tag, before[-1].dep = "VERB", "VBZ", "nsubj"
        for modifier in before[:-1]:
            modifier.attach(before[-1], modifier.dep)
        for thing in root.all("appos"):
            thing.dep = "dobj"


def _find_liking(like: Word) -> None:
    """In "we both like jazz" and "my kids like jazz", "like" is a verb and not a preposition."""
    if like.lower != "like" or like.tag != "IN":
        return
    noun = like.head
    if noun and noun.head is None and noun.tag == "NNS" and noun.first("poss"):
        noun.children.remove(like)
        like.head, like.dep = None, "ROOT"
        noun.attach(like, "nsubj")
    if like.head is None and like.first("nsubj"):
        like.pos, like.tag = "VERB", "VBP"
        for thing in like.all("pobj"):
            thing.dep = "dobj"


def _drop_stray_words(word: Word) -> None:
    """Detaches words that would mislead: the "ask" of "too lazy to ask", and the "love" of "I do love it"."""
    head = word.head
    if head is None:
        return
    is_prevented = word.dep == "xcomp" and head.has("too")
    is_emphasised = word.dep == "dobj" and head.lemma == "do" and word.lower in ("love", "like", "hate")
    is_afterthought = word.dep in ("acomp", "advcl", "oprd", "xcomp") and head.first("dobj")
    if is_prevented or is_emphasised or (is_afterthought and head.lemma == "feel"):
        word.dep = "dep"


def _drop_alternative(word: Word) -> None:
    """In "I use Go instead of Rust", Rust is not used."""
    if word.head and word.lower in ("of", "than") and word.has("instead", "rather"):
        rejected = [other for other in word.head.all("conj") if word.dep == "cc" and other.start > word.start]
        for part in (word, *rejected):
            part.dep = "alternative"


def _find_named_object(name: Word) -> None:
    """In "I'm dating Raj", the name is the object and not an adverb."""
    verb = name.head
    if name.is_name and not name.is_date and name.dep == "advmod" and verb and verb.end + 1 == name.start:
        name.dep = "dobj" if verb.is_verb and not verb.first("dobj") else name.dep


def _find_subject(verb: Word) -> None:
    """A verb has one subject: the nearest, or else a name just before it."""
    for stray in verb.all("nsubj")[:-1]:
        stray.dep = "dep"
    if verb.tag in ("VBD", "VBZ") and not verb.first(*SUBJECTS):
        for word in verb.all("advmod", "npadvmod", "intj"):
            if word.is_name and not word.is_date and word.end + 1 == verb.start:
                word.dep = "nsubj"


def _find_destination(name: Word) -> None:
    """In "I'm off to Ireland", "to" is a preposition and not an infinitive marker."""
    if name.is_name and name.head and (to := name.first("aux")) and to.lower == "to":
        to.pos, to.tag = "ADP", "IN"
        to.attach(name.head, "prep")
        name.attach(to, "pobj")


def _free_noun_from_date(word: Word) -> None:
    """In "I joined Acme last week", Acme is the object, and not a modifier of "week"."""
    if not word.is_date or word.head is None:
        return
    strays = [child for child in word.children if child.start < word.start and not child.is_date]
    if not strays:
        return
    *modifiers, noun = strays
    if noun.pos in ("NOUN", "PROPN") or (noun.dep == "advmod" and any(det.tag == "DT" for det in modifiers)):
        verb = next((above for above in word.ancestors() if not above.is_date), None)
        if verb and verb.start < noun.start:
            noun.pos = "PROPN" if noun.is_name else "NOUN"
            noun.attach(verb, "pobj" if verb.pos == "ADP" else "dobj")
            for modifier in modifiers:
                modifier.attach(noun, modifier.dep)


def _join_neighbours(word: Word) -> None:
    """Adjacent siblings are one phrase: "Postgres 15", "sci-fi films"."""
    if word.head is None or word.is_date:
        return
    before = next((sibling for sibling in word.head.children if sibling.end + 1 == word.start), None)
    if before and before.is_name and word.tag == "CD" and not word.children:
        word.attach(before, "nummod")
    elif before and before.dep == word.dep == "conj" and word.pos == "NOUN" and not before.is_verb:
        before.attach(word, "compound")


def _join_name(word: Word) -> None:
    """A preposition with a capital in mid-sentence begins a name: "I watched Into the Wild"."""
    name, verb = word.first("pobj"), word.head
    if word.text.istitle() and name and name.is_name and verb and verb.is_verb and verb.end + 1 == word.start:
        name.attach(verb, "dobj")
        for part in (word, *name.all("det")):
            part.pos, part.tag = "PROPN", "NNP"
            part.attach(name, "compound")


def _drop_gapped(word: Word) -> None:
    """In "we use Go for the API and Rust for the agent", Go is not used for Rust."""
    first, verb = word.head, word.verb_above
    if word.dep != "conj" or first is None or first.dep != "pobj" or first.head is None or verb is None:
        return
    for own in (*word.all("prep"), *verb.all("prep")):
        if own.lower == first.head.lower and own.start == word.end + 1 and (thing := verb.first("dobj")):
            own.dep = "dep"
            word.attach(thing, "conj")


def _lift_preposition(word: Word) -> None:
    """In "I moved from Berlin to Lisbon", "to Lisbon" modifies the verb and not Berlin.

    Names, pronouns and dates seldom take a prepositional phrase, so one under them is moved to the verb.
    So is a named place after an object, which then gets a node of its own.
    """
    noun = word.head
    if word.dep != "prep" or word.lower in ("of", "by") or noun is None or noun.head is None or noun.is_verb:
        return
    is_path = noun.lower == "from" or (word.lower == "to" and noun.head.lower == "from")
    is_closed = noun.is_name or noun.is_date or noun.tag == "PRP" or noun.lemma in ("lot", "bit")
    is_place = word.lower in ("at", "in", "to", "from") and any(obj.is_name for obj in word.all("pobj"))
    modifies_verb = (
        is_path
        or (is_closed and noun.dep in ("dobj", "pobj", "npadvmod"))
        or (is_place and (noun.dep == "dobj" or noun.head.lower == "as"))
    )
    if modifies_verb and (verb := noun.verb_above):
        word.attach(verb, "prep")


def _lower_preposition(word: Word) -> None:
    """In "I went to a castle during my trip", "go during" means nothing, so the phrase goes to the castle."""
    verb = word.head
    if word.dep != "prep" or verb is None or not verb.is_verb:
        return
    first = next((prep for prep in verb.all("prep") if verb.start < prep.start < word.start), None)
    place = first.first("pobj") if first else None
    is_stray = verb.lemma == "be" or (verb.lemma == "go" and word.lower in ("during", "in", "at", "on"))
    if is_stray and place and place.pos == "NOUN" and not place.is_date and not verb.first("acomp", "attr"):
        word.attach(place, "prep")


def _lift_activity(word: Word) -> None:
    """In "we had fun hiking" and "I'm at the shelter sorting clothes", the gerund belongs to the verb."""
    head, verb, place = word.head, word.verb_above, word.first("nsubj")
    if word.tag != "VBG" or head is None or verb is None:
        return
    if place and word.dep == "pcomp" and head.lower in ("at", "in"):
        place.attach(head, "pobj")
        word.attach(verb, "advcl")
    elif not place and word.dep == "acl" and head.lemma in WORDS["times"] | {"blast", "fun", "experience"}:
        word.attach(verb, "advcl")


def _find_particle(word: Word) -> None:
    """In "I got back from Rome", "back" is a particle and "from Rome" modifies the verb."""
    verb = word.head
    if word.dep == "prt" and verb and verb.dep == "dobj" and verb.head:  # "Ben handed billing over."
        word.attach(verb.head, "prt")
    if word.dep != "advmod" or word.lower not in WORDS["directions"] or verb is None or not verb.is_verb:
        return
    # After an object, "away from the court" is a phrase of its own.
    follows_object = any(thing.start < word.start for thing in verb.all("dobj"))
    if follows_object and word.first("prep") and word.lower != "back":
        return
    for preposition in word.all("prep"):
        preposition.attach(verb, "prep")
    # "I moved back to Oslo" is a move like any other.
    is_move = verb.lemma in ("move", "go", "relocate") and word.lower in ("back", "over", "home")
    is_close = word.start - 1 in (verb.end, *(thing.end for thing in verb.all("dobj")))
    if (is_close or verb.lemma == "be") and not is_move:
        word.dep = "prt"
