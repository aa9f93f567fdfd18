"""A scripted model: it prints the next file of a folder, and keeps the prompt. A .sh file is run instead."""

import os
import sys
from pathlib import Path

folder = Path(sys.argv[1])
number = len(list(folder.glob("prompt-*"))) + 1
(folder / f"prompt-{number}").write_bytes(sys.stdin.buffer.read())
(answer,) = folder.glob(f"answer-{number}.*")
if answer.suffix == ".sh":
    os.execvp("sh", ["sh", str(answer), str(folder / f"prompt-{number}")])
sys.stdout.buffer.write(answer.read_bytes())
