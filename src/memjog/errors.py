"""The failures that memjog expects. Each message names the cause and the next step."""


class MemjogError(Exception):
    """Base of every expected failure; its text is fit to show to a person or a model."""


class InvalidError(MemjogError):
    """The input is malformed, or past a limit."""


class NotFoundError(MemjogError):
    """Nothing goes by that name."""


class AmbiguousError(MemjogError):
    """Several memories go by that name; the message lists them."""


class ConflictError(MemjogError):
    """The memory changed since it was read, or the name is taken."""


class DeniedError(MemjogError):
    """The caller may not do this."""


class UnavailableError(MemjogError):
    """The database or a file cannot be had just now. A write to the database that ends so may have been made."""
