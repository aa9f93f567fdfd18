"""Every call that differs by operating system. `native` is this system's module, and both have the same names."""

import sys

if sys.platform == "win32":
    from pytest_aite.support.system import windows as native
else:
    from pytest_aite.support.system import posix as native

__all__ = ["native"]
