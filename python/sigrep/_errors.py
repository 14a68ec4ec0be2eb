"""The library's exceptions."""


class Error(ValueError):
    """The base of all that sigrep raises. A message names the argument, the place and the cause."""

    __module__ = "sigrep"


class InvalidInput(Error):
    """Data or options that cannot be used."""

    __module__ = "sigrep"


class Divergence(Error, ArithmeticError):
    """A computation on valid input left the range of its floating-point type."""

    __module__ = "sigrep"
