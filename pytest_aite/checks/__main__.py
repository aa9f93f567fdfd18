"""A check's process. Its argument is the descriptor of a socket to the runner, which carries lines of JSON."""

from __future__ import annotations

import base64
import inspect
import json
import linecache
import os
import sys
import threading
import traceback
import types
from importlib.util import decode_source
from typing import Any

from pytest_aite.checks import Check
from pytest_aite.support.system import native


def main() -> None:
    native.end_group_with_parent()
    pid = os.getpid()
    line, turn = native.line_from_parent(int(sys.argv[1])).makefile("rwb"), threading.Lock()

    def ask(*question: object) -> Any:
        # A forked copy must not answer for the check.
        if os.getpid() != pid:
            os._exit(0)
        with turn:
            sys.stdout.flush()
            line.write(json.dumps(question, default=str).encode() + b"\n")
            line.flush()
            return json.loads(line.readline())

    def end_with(error: BaseException) -> None:
        places = [one for one in traceback.extract_tb(error.__traceback__) if one.filename == order["file"]]
        where = f"\n{order['file']}:{places[-1].lineno}: {places[-1].line}" if places else ""
        line = f" (line {error.lineno})" if isinstance(error, SyntaxError) else ""
        said = traceback.format_exception_only(error)[-1].strip() + line + where
        ask("end", "check-failed" if isinstance(error, AssertionError) else "broken", said, None, None)

    order = ask("order")
    threading.excepthook = lambda thrown: end_with(thrown.exc_value or thrown.exc_type())
    try:
        function = _load(order)
        ask("begin")
        returned = function(Check(ask, order["args"], order["profile"], order["account"]))
        if inspect.isawaitable(returned) or inspect.isgenerator(returned) or inspect.isasyncgen(returned):
            ask("end", "broken", "it must be a plain function, not async and not a generator", None, None)
        elif returned is not None:
            ask(
                "end",
                "broken",
                f"it returned {returned!r}, which decides nothing: use fail(), or return None",
                None,
                None,
            )
        for thread in threading.enumerate():
            if not thread.daemon and thread is not threading.current_thread() and "Executor" not in thread.name:
                thread.join()
        ask("done")
    except BaseException as error:
        end_with(error)


def _load(order: dict[str, Any]) -> Any:
    """From the very bytes whose hash was checked, and not from the file, which may have changed since."""
    source, file = decode_source(base64.b64decode(order["source"])), order["file"]
    linecache.cache[file] = (len(source), None, source.splitlines(keepends=True), file)
    sys.path += order["paths"]
    module = sys.modules["aite_check"] = types.ModuleType("aite_check")
    module.__dict__.update(order["globals"])
    exec(compile(source, file, "exec"), module.__dict__)
    if not callable(function := getattr(module, order["function"], None)):
        raise TypeError(f"{file} has no function {order['function']}(test)")
    return function


main()
