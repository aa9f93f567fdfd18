"""The only code that knows a browser's protocol. `launcher` is the way in."""
