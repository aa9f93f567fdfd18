"""How the `aite` command fails."""


class CommandError(Exception):
    """Its text is all that the person needs to see."""
