"""The two ways in which a run ends early."""


class InputError(ValueError):
    """The input cannot give a right answer. The message names the cause and, if known, the cure."""


class Cancelled(Exception):
    """The user stopped the run."""
