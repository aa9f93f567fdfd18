"""The error whose text is meant for the user."""

from __future__ import annotations


class UserError(Exception):
    """Its text is all that the person needs to see."""
