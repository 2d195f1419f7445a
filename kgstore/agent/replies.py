"""The replies of those tools whose `View` or `Store` method does not return a model."""

from kgstore.model import Evidence, Listing, Model, Respelling, WholeTurn, left_out_if_none


class SearchResults(Model):
    evidence: tuple[Evidence, ...]
    """In the order of `sort`."""
    missing: tuple[str, ...] = ()
    """The words of the text that no turn has, within the filters. Try other spellings, or leave them out."""
    respellings: tuple[Respelling, ...] | None = left_out_if_none()
    note: str | None = left_out_if_none()


class Conversations(Model):
    conversations: tuple[Listing, ...]
    after: str | None = left_out_if_none()
    """Set if there are more conversations. Pass it back to get them."""
    note: str | None = left_out_if_none()


class Transcript(Model):
    turns: tuple[WholeTurn, ...]
    after: str | None = left_out_if_none()
    """Set if there are more turns. Pass it back to get them."""
    offset: int | None = left_out_if_none()
    """Set if the reply's only turn has more text. Pass it back, with the turn's id as `turn`."""


class Context(Model):
    context: str
    note: str | None = left_out_if_none()


class Forgotten(Model):
    turns: int
