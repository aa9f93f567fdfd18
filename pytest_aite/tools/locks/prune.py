"""`aite lock prune`."""

from __future__ import annotations

import contextlib
from collections.abc import Iterator
from pathlib import Path

import typer

from pytest_aite.config import ConfigError, find_root, load_config
from pytest_aite.config.discovery import LOCK_SUFFIX, locks_in, scripts_with_baselines_in
from pytest_aite.config.scripts import linker_for
from pytest_aite.language.errors import ScriptError
from pytest_aite.language.linker import Linker
from pytest_aite.repair.edits import keys_of
from pytest_aite.repair.locks import LockError, LockStore, script_of
from pytest_aite.support.errors import UserError
from pytest_aite.support.system.host import relative_path
from pytest_aite.tools.locks.baselines import unused_baselines


def prune(paths: list[Path], *, is_dry_run: bool) -> bool:
    """Returns whether every lock could be judged. One that could not is left as it is."""
    root = find_root(Path.cwd())
    try:
        linker = linker_for(root, load_config(root))
    except ConfigError as error:
        raise UserError(error) from None
    dropped, images, is_whole = 0, 0, True
    for script in sorted({script for path in paths or [Path()] for script in _locked_scripts(path)}):
        try:
            count = 0 if script.suffix == ".py" else _prune(linker, root, script, is_dry_run)
            images += _prune_baselines(linker, root, script, is_dry_run)
        except (ScriptError, LockError, OSError) as error:
            typer.echo(f"{script}{LOCK_SUFFIX} is left as it is:\n{error}", err=True)
            is_whole = False
            continue
        if count:
            typer.echo(f"{script}{LOCK_SUFFIX}: {count} unused")
        dropped += count
    and_images = f" and {images} baseline{'s' * (images != 1)}" if images else ""
    typer.echo(
        f"{'Would drop' if is_dry_run else 'Dropped'} {dropped} {'entry' if dropped == 1 else 'entries'}{and_images}."
    )
    return is_whole


def _locked_scripts(path: Path) -> Iterator[Path]:
    if not path.exists():
        raise UserError(f"there is no {path}")
    for lock in [path] if path.is_file() else locks_in(path):
        yield script_of(lock)
    yield from scripts_with_baselines_in(path) if path.is_dir() else ()


def _prune_baselines(linker: Linker, root: Path, script: Path, is_dry_run: bool) -> int:
    unused = unused_baselines(linker, root, script)
    for image in unused:
        typer.echo(f"{image}: unused")
        if not is_dry_run:
            image.unlink()
            # Only if they are empty.
            with contextlib.suppress(OSError):
                image.parent.rmdir()
                image.parent.parent.rmdir()
    return len(unused)


def _prune(linker: Linker, root: Path, script: Path, is_dry_run: bool) -> int:
    store = LockStore()
    used = set(keys_of(linker, relative_path(script, root)).values()) if script.exists() else set()
    unused = store.read(script).keys() - used
    if not is_dry_run:
        store.update(script, lambda entries: {key: entry for key, entry in entries.items() if key not in unused})
    return len(unused)
