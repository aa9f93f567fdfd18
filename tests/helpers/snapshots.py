import re


def targets_in(snapshot):
    """Without their comments."""
    lines = (re.match(r'(?:"(?:\\.|[^"\\])*"|[^#"])*', line)[0].strip() for line in snapshot.splitlines())
    return [line for line in lines if line]
