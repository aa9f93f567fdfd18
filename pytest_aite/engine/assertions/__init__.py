"""The handlers of `verify`, `verifyNot`, `wait` and `require`."""
