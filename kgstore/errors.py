"""What kgstore raises. Each message is one line that names the cause and the way out."""


class KgstoreError(Exception):
    """The root of every error that kgstore raises on purpose."""


class InputError(KgstoreError):
    """A file, an argument or a setting cannot be used as it is."""


class NotFoundError(KgstoreError):
    """The view has no such conversation, turn, name or report."""


class SetupError(KgstoreError):
    """A download, or the start of the local Neo4j, failed."""


class DatabaseError(KgstoreError):
    """Neo4j cannot be reached, refuses us, or holds a format that this version does not know."""
