"""From a target to its element, and from an element back to a target."""
