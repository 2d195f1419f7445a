"""What the algorithms raise."""

from kgstore.errors import InputError


class ArgumentError(InputError, ValueError):
    """A weight, a seed or a parameter is outside what the algorithm is defined for."""
