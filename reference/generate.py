"""Writes what is derived from the code: the JSON Schemas, the TextMate grammar, and the tables in the docs."""

from __future__ import annotations

import json
import re
from pathlib import Path

from pytest_aite.audit.catalogue import BUILT_IN
from pytest_aite.browser.profiles import ProfileState
from pytest_aite.browser.stored_sign_in import StoredSignIn
from pytest_aite.checks.registry import AllowList
from pytest_aite.config import AiteConfig
from pytest_aite.language.conditions import CONDITIONS, WAIT_CONDITIONS
from pytest_aite.language.grammar import Family, Form
from pytest_aite.language.verbs import VERBS
from pytest_aite.repair.locks import Lock
from pytest_aite.results import RunResult
from pytest_aite.results.last_pass import LastPass
from pytest_aite.tools.author.model import Spending
from pytest_aite.tools.author.plans import Plan
from pytest_aite.tools.demo.manifest import Manifest
from pytest_aite.tools.explore.models import Exploration
from pytest_aite.tools.explore.progress import Progress
from pytest_aite.tools.lint.colours import textmate_grammar
from pytest_aite.tools.record.models import Recording
from pytest_aite.tools.triage.records import RepairRequest, ScheduleState, Verdict

ROOT = Path(__file__).parent.parent
_DIALECT = "https://json-schema.org/draft/2020-12/schema"
_TABLE = re.compile(r"(<!-- table: (\w+) -->\n).*?(<!-- end -->)", re.DOTALL)


def generated() -> dict[Path, str]:
    schemas = {
        "run": RunResult.model_json_schema(),
        "config": AiteConfig.model_json_schema(),
        "lock": Lock.model_json_schema(),
        "allowed-checks": AllowList.model_json_schema(),
        "profile": ProfileState.model_json_schema(),
        "verdict": Verdict.model_json_schema(),
        "repair-request": RepairRequest.model_json_schema(),
        "recording": Recording.model_json_schema(),
        "plan": Plan.model_json_schema(),
        "spending": Spending.model_json_schema(),
        "findings": Exploration.model_json_schema(),
        "explore-progress": Progress.model_json_schema(),
        "demo-manifest": Manifest.model_json_schema(),
        "last-pass": LastPass.model_json_schema(),
        "sign-in": StoredSignIn.model_json_schema(),
        "schedule-state": ScheduleState.model_json_schema(),
    }
    files = {
        ROOT / "reference" / f"{name}.schema.json": json.dumps({"$schema": _DIALECT, **schema}, indent=1) + "\n"
        for name, schema in schemas.items()
    }
    files[ROOT / "reference" / "vscode" / "aite.tmLanguage.json"] = json.dumps(textmate_grammar(), indent=1) + "\n"
    for page in (ROOT / "docs" / "reference" / "language.md", ROOT / "docs" / "reference" / "audit-rules.md"):
        files[page] = _TABLE.sub(lambda found: found[1] + _table(found[2]) + found[3], page.read_text(encoding="utf-8"))
    return files


def _table(name: str) -> str:
    if name == "rule":
        rows = [f"| `{one.id}` | {one.severity} | {one.title} |" for one in BUILT_IN]
        return "\n".join(["| Rule | Severity | It finds that |", "|---|---|---|", *rows, ""])
    if name == "condition":
        rows = [_row("", form) for form in CONDITIONS] + [_row("wait", form) for form in WAIT_CONDITIONS]
    else:
        verbs = [verb for verb in VERBS.values() if verb.family is Family(name)]
        is_check = name == Family.CHECK
        forms = {verb.name: (Form("", verb.summary),) if is_check else verb.forms for verb in verbs}
        rows = [_row(f"{verb}{' CONDITION' * is_check}", form) for verb in forms for form in forms[verb]]
    return "\n".join(["| Line | Meaning |", "|---|---|", *rows, ""])


def _row(keyword: str, form: Form) -> str:
    usage = f"{keyword} {form.usage()}".strip().replace("|", r"\|")
    return f"| `{usage}` | {form.summary} |"


if __name__ == "__main__":
    for path, text in generated().items():
        path.write_text(text, encoding="utf-8")
