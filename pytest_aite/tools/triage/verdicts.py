"""A person's verdict on a failure: it is saved, and then acted on."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass
from datetime import UTC, datetime
from pathlib import Path

from pytest_aite.config import AiteConfig, ConfigError, load_config
from pytest_aite.support.errors import UserError
from pytest_aite.support.files import slug_of
from pytest_aite.support.system.file_locks import holding
from pytest_aite.support.versioned import read_record, write_record
from pytest_aite.tools.triage.failures import FailedTest
from pytest_aite.tools.triage.records import (
    FailedCommand,
    FromThePage,
    RepairRequest,
    TriageError,
    Verdict,
    VerdictKind,
)

RERUNS = 3
LABELS = {
    VerdictKind.APP_BROKEN: "App is broken",
    VerdictKind.SCRIPT_OUTDATED: "Script is out of date",
    VerdictKind.FLAKY: "Flaky",
}


def path_of(failed: FailedTest, kind: VerdictKind) -> Path:
    return failed.folder / "verdicts" / f"{failed.slug}.{kind}.json"


def verdicts_on(failed: FailedTest) -> list[Verdict]:
    """Raises UserError."""
    return list(filter(None, (read_record(Verdict, path_of(failed, kind)) for kind in VerdictKind)))


def summary_of(verdict: Verdict) -> str:
    if verdict.state == "pending":
        return "The verdict is saved. Its action has not ended."
    if verdict.state == "failed":
        return f"The verdict is saved, but {verdict.error}"
    if issue := verdict.issue:
        done = f"Opened issue #{issue.iid}" if issue.is_new else f"Commented on the open issue #{issue.iid}"
        return " ".join([f"{done} in {issue.project}.", *issue.remarks])
    if verdict.repair_file:
        return f"Wrote {verdict.repair_file} in the run's folder."
    passes = sum(rerun.passed for rerun in verdict.reruns)
    meaning = "It fails each time, so it may not be flaky." if not passes else "It is flaky, or was fixed since."
    lock = "frozen" if verdict.lock == "frozen" else "with no lock"
    return f"Passed {passes} of {len(verdict.reruns)} more runs, {lock}. {meaning}"


@dataclass(frozen=True)
class VerdictService:
    root: Path
    pytest_arguments: Sequence[str] = ()

    def give(self, failed: FailedTest, kind: VerdictKind) -> Verdict:
        """One whose action is done is not acted on again. Raises UserError if it cannot be saved."""
        path = path_of(failed, kind)
        with holding(path.with_name(f".{path.stem}.lock")):
            earlier = read_record(Verdict, path)
            if earlier and earlier.state == "done":
                return earlier
            verdict = Verdict(
                kind=kind,
                run=failed.run.id,
                test=failed.test.id,
                name=failed.test.name,
                step=failed.first[0].name if failed.first else None,
                given=earlier.given if earlier else datetime.now(UTC).replace(microsecond=0),
            )
            write_record(verdict, path)
            try:
                self._act(failed, verdict, path)
                verdict.state = "done"
            except (UserError, ConfigError, OSError) as error:
                verdict.state, verdict.error = "failed", str(error)
            write_record(verdict, path)
        return verdict

    def _act(self, failed: FailedTest, verdict: Verdict, path: Path) -> None:
        if verdict.kind is VerdictKind.SCRIPT_OUTDATED:
            request = _repair_request(failed)
            name = f"repairs/{failed.slug}-{slug_of(request.step)}.json"
            # "A b" at "c" and "A" at "b c" would share a file.
            while (other := read_record(RepairRequest, failed.folder / name)) and other.test != request.test:
                name = name.replace(".json", "_.json")
            write_record(request, failed.folder / name)
            verdict.repair_file = name
        elif verdict.kind is VerdictKind.APP_BROKEN:
            from pytest_aite.tools.triage.filing import filing

            with filing(self.root, load_config(self.root), is_scheduled=False) as reporter:
                verdict.issue = reporter.file(failed)
        else:
            self._rerun(failed, verdict, path, load_config(self.root))

    def _rerun(self, failed: FailedTest, verdict: Verdict, path: Path, config: AiteConfig) -> None:
        from pytest_aite.tools.triage.rerunning import Rerunner

        rerunner = Rerunner(self.root, config, failed, self.pytest_arguments)
        verdict.lock = rerunner.lock
        # Two tests at once might disturb each other, and so seem flaky.
        with holding(path.with_name(".reruns.lock")):
            for number in range(1, RERUNS + 1):
                verdict.reruns.append(rerunner.run(failed.folder / "reruns" / f"{failed.slug}-{number}"))
                write_record(verdict, path)
        verdict.pass_rate = round(sum(rerun.passed for rerun in verdict.reruns) / RERUNS, 2)


def _repair_request(failed: FailedTest) -> RepairRequest:
    if not failed.first:
        raise TriageError("no command failed, so there is no line to repair")
    step, command = failed.first
    proposals = [text for repair in command.repairs() for text in (repair.proposal, repair.runner_up) if text]
    return RepairRequest(
        run=failed.run.id,
        test=failed.test.id,
        name=failed.test.name,
        script=failed.test.file,
        step=step.name,
        command=FailedCommand(**command.model_dump(include=set(FailedCommand.model_fields))),
        untrusted=FromThePage(
            **command.model_dump(include=set(FromThePage.model_fields) - {"candidates"}),
            candidates=list(dict.fromkeys([*proposals, *command.candidates])),
        ),
    )
