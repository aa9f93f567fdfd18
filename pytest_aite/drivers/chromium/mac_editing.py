"""On macOS the system and the menu bar turn shortcuts into edits, and keys from the protocol pass through neither.

So the key event must name the edit, by a name from Blink's editor_command_names.h. Blink itself handles the arrows,
Home, End, Backspace and Delete, also with Shift or Alt, as its editing_behavior.cc lists. Those are not here.
"""

from __future__ import annotations

_MOVES = {
    "Meta+ArrowLeft": "moveToLeftEndOfLine",
    "Meta+ArrowRight": "moveToRightEndOfLine",
    "Meta+ArrowUp": "moveToBeginningOfDocument",
    "Meta+ArrowDown": "moveToEndOfDocument",
    # These do nothing on a Mac. They let `ControlOrMeta+Home` mean the same on every system.
    "Meta+Home": "moveToBeginningOfDocument",
    "Meta+End": "moveToEndOfDocument",
    "Control+a": "moveToBeginningOfParagraph",
    "Control+e": "moveToEndOfParagraph",
    "Control+b": "moveBackward",
    "Control+f": "moveForward",
    "Control+p": "moveUp",
    "Control+n": "moveDown",
}
"""With Shift, each of these extends the selection."""
EDITS = {
    **_MOVES,
    **{chord.replace("+", "+Shift+"): f"{move}AndModifySelection" for chord, move in _MOVES.items()},
    "Alt+Shift+ArrowUp": "moveParagraphBackwardAndModifySelection",
    "Alt+Shift+ArrowDown": "moveParagraphForwardAndModifySelection",
    "Meta+a": "selectAll",
    "Meta+c": "copy",
    "Meta+x": "cut",
    "Meta+v": "paste",
    "Meta+Shift+v": "pasteAndMatchStyle",
    "Meta+z": "undo",
    "Meta+Shift+z": "redo",
    "Meta+Backspace": "deleteToBeginningOfLine",
    "Control+h": "deleteBackward",
    "Control+d": "deleteForward",
    "Control+k": "deleteToEndOfParagraph",
}
"""By chord, with the modifiers in alphabetical order."""


def editing_command(key: str, held: tuple[str, ...]) -> str | None:
    return EDITS.get("+".join([*sorted(set(held)), key.lower() if len(key) == 1 else key]))
