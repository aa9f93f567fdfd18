"""From requirements to the tests that cover them."""
