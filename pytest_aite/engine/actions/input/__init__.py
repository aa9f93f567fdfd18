"""Gets a click or a key to the chosen element, once or not at all."""
