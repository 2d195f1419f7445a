"""The other ways in which a turn may write a name."""

from kgstore.language.identifiers import find_identifiers


def singular_and_plural(name: str) -> list[str]:
    if name.endswith("ies"):
        return [name, f"{name[:-3]}y", name[:-1]]
    if name.endswith("s"):
        return [name, name[:-1], *([name[:-2]] if name.endswith("es") else [])]
    return [name, f"{name[:-1]}ies" if name.endswith("y") else f"{name}s"]


def of_identifier(term: str) -> list[str]:
    """The spellings of the ticket or version that is indexed under `term`."""
    return [term, f"#{term}"] if term.isdigit() else [term, f"v{term}", f"version {term}", f"version v{term}"]


def spellings(name: str) -> list[str]:
    """A typed name and its variants: "#659" for "PR 659", and "macros" for "macro"."""
    if name.lstrip("#").isdigit():
        terms = [name.lstrip("#")]
    else:
        terms = [term for term, spelling in find_identifiers(name) if f" {name}".endswith(f" {spelling}")]
    if not terms:
        return singular_and_plural(name)
    return [name, *(spelling for term in terms for spelling in of_identifier(term))]
