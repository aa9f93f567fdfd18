"""`aite accept`."""

from __future__ import annotations

import functools
from collections import defaultdict
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path

import typer

from pytest_aite.config import ConfigError, find_root, load_config
from pytest_aite.config.scripts import linker_for
from pytest_aite.language.errors import ScriptError
from pytest_aite.repair.edits import Edit, StaleEdit, edited, keys_of, rekeyed
from pytest_aite.repair.locks import LockError, LockStore
from pytest_aite.report.reading import read_run
from pytest_aite.results import CommandResult, Reason, Repair, RunResult, Status
from pytest_aite.results.fingerprints import Entry
from pytest_aite.support.errors import UserError
from pytest_aite.support.files import replace_file
from pytest_aite.support.secrets import HIDDEN
from pytest_aite.support.text import printable


@dataclass
class Proposal:
    """All that a run proposes for one target in one file. Several tests may run the same fragment."""

    command: CommandResult
    repairs: list[Repair]
    still_needed_by: str | None = None
    """A test in which the old target matched."""

    @property
    def edit(self) -> Edit:
        return Edit(self.command.line, self.command.source, self.repairs[0].number, self.repairs[0].proposal)

    @property
    def changes_script(self) -> bool:
        return self.repairs[0].longer_names is None

    @property
    def is_drifted(self) -> bool:
        return any(repair.outcome == "drifted" for repair in self.repairs)


def accept(results: Path | None, wants: Callable[[Proposal], bool]) -> bool:
    """Returns whether everything that was wanted could be done."""
    root = find_root(Path.cwd())
    run = read_run(results)[0]
    if any(test.mutation for test in run.tests):
        raise UserError("that run was mutated, so what it proposes is not the app's: run the tests first")
    offers = _offers(run)
    if not offers:
        typer.echo("The last run has no repair and no proposal.")
    chosen: defaultdict[str, list[Proposal]] = defaultdict(list)
    is_whole = True
    for offer in offers:
        if obstacle := _show(root, offer):
            typer.echo(f"  not offered: {obstacle}\n")
            is_whole = False
        elif wants(offer):
            chosen[offer.command.file].append(offer)
    if chosen:
        try:
            _apply(root, chosen)
        except (ConfigError, LockError, ScriptError, StaleEdit, OSError) as error:
            raise UserError(error) from None
    if offers:
        typer.echo(f"Accepted {sum(map(len, chosen.values()))} of {len(offers)}.")
    return is_whole


def _offers(run: RunResult) -> list[Proposal]:
    offers: dict[tuple[str, int, int], Proposal] = {}
    for test in run.tests:
        for command, repair in test.repairs():
            if command.status is Status.REPAIRED or command.reason is Reason.DRIFTED:
                offers.setdefault((command.file, command.line, repair.number), Proposal(command, [])).repairs.append(
                    repair
                )
    for test in run.tests:
        for command in (command for step in test.steps for command in step.commands):
            has_passed = command.status in (Status.PASSED, Status.PASSED_AFTER_RETRY)
            for number in (0, 1) if has_passed else ():
                if offer := offers.get((command.file, command.line, number)):
                    offer.still_needed_by = test.id
    return list(offers.values())


def _show(root: Path, offer: Proposal) -> str | None:
    command, repair = offer.command, offer.repairs[0]
    outcome = "drifted" if offer.is_drifted else "repaired"
    score = f" ({repair.score})" * offer.changes_script
    typer.secho(printable(f"{command.file}:{command.line}: {outcome}{score}: {repair.change}"), bold=True)
    proposals = list(dict.fromkeys(one.proposal for one in offer.repairs))
    if len(proposals) > 1:
        return printable(f"its tests propose different targets: {' and '.join(proposals)}")
    if offer.still_needed_by:
        return printable(f"the old target still works in {offer.still_needed_by}")
    if HIDDEN in repair.proposal + command.source:
        return "it holds a secret"
    try:
        edited((root / command.file).read_bytes(), [offer.edit])
    except (StaleEdit, OSError, ValueError) as error:
        return str(error)
    if not offer.changes_script:
        typer.echo(printable(f"  {command.source}"))
        typer.echo("  The line stays as it is, and the lock remembers the new element as another one.")
        return None
    after = edited(f'step "S"\n{command.source}'.encode(), [Edit(2, command.source, repair.number, repair.proposal)])
    typer.secho(printable(f"  - {command.source}"), fg="red")
    typer.secho(printable(f"  + {after.decode().partition(chr(10))[2]}"), fg="green")
    return None


def _apply(root: Path, chosen: dict[str, list[Proposal]]) -> None:
    """All is worked out before anything is written."""
    config, store = load_config(root), LockStore()
    texts = {
        file: edited((root / file).read_bytes(), [offer.edit for offer in offers if offer.changes_script])
        for file, offers in chosen.items()
    }
    accepted: defaultdict[str, dict[str, Entry]] = defaultdict(dict)
    for repair in (repair for offers in chosen.values() for offer in offers for repair in offer.repairs):
        if repair.key:
            names = None if repair.longer_names is None else tuple(repair.longer_names)
            entry = Entry(target=repair.new_target or repair.proposal, element=repair.new, longer_names=names)
            accepted[repair.script][repair.key] = entry
    old, new = linker_for(root, config), linker_for(root, config, texts)
    keys = {script: (keys_of(old, script), keys_of(new, script)) for script in accepted}
    for script in accepted:
        store.read(root / script)
    for file, text in texts.items():
        replace_file(root / file, text)
    for script, (before, after) in keys.items():
        store.update(root / script, functools.partial(rekeyed, before=before, after=after, accepted=accepted[script]))
