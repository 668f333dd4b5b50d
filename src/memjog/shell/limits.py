"""How much of a line is read, so that no text can keep the hook busy."""

MAX_STEPS = 40_000  # about two for each word
MAX_DEPTH = 32
_MOST_COPIED = 1_000_000  # characters


class Allowance:
    """The work that one line may still cause, shared by all the scripts nested in it."""

    def __init__(self) -> None:
        self.steps = self.expansions = MAX_STEPS
        self.copies = _MOST_COPIED
