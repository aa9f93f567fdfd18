"""The system calls of Windows. posix.py has the same names, and says what each is for."""

import sys

assert sys.platform == "win32"

from pytest_aite.support.system.windows.files import (
    give_to_owner_of,
    is_link,
    link_file,
    link_folder,
    lock,
    make_private,
    open_lock,
    read_at,
    remove_folder,
    retry_while_open,
)
from pytest_aite.support.system.windows.processes import (
    WATCHDOG,
    ProcessGroup,
    after_fork,
    become,
    end_group_with_parent,
    is_browser_running,
    is_root,
    line_from_parent,
    socket_pair,
    start_apart,
)
from pytest_aite.support.system.windows.stopping import (
    ENDING_SIGNALS,
    LONGEST_WAIT,
    accept_termination,
    close_browser,
    pass_on_interrupt,
    terminate,
    terminate_main_thread,
    termination_held_back,
    wait_for,
)

__all__ = [
    "ENDING_SIGNALS",
    "LONGEST_WAIT",
    "WATCHDOG",
    "ProcessGroup",
    "accept_termination",
    "after_fork",
    "become",
    "close_browser",
    "end_group_with_parent",
    "give_to_owner_of",
    "is_browser_running",
    "is_link",
    "is_root",
    "line_from_parent",
    "link_file",
    "link_folder",
    "lock",
    "make_private",
    "open_lock",
    "pass_on_interrupt",
    "read_at",
    "remove_folder",
    "retry_while_open",
    "socket_pair",
    "start_apart",
    "terminate",
    "terminate_main_thread",
    "termination_held_back",
    "wait_for",
]
