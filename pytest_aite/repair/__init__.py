"""Lock files, and the choice of an element for a target that no longer matches. Decisions are pure functions."""
