import http.client
import json
import re
import shutil
import socket
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from urllib.parse import urlsplit

import psutil
import pytest

from fixtures.gitlab import Fault
from tests.helpers.project import Project

pytestmark = pytest.mark.slow

BODY = json.dumps({"failure": 1, "kind": "app-broken"})


def play(script, url, folder):
    project = Project(folder / "of-the-page", url)
    shutil.copytree(Path(__file__).with_name("page"), project.folder, dirs_exist_ok=True)
    outcome = project.pytest(script, "--aite-no-lock", env={"VERDICT_PAGE": url}, base_url=False)
    assert outcome.code == 0, outcome.output


def ask(url, method="POST", path="/verdicts", body=BODY, **changed):
    address = urlsplit(url)
    headers = {"Content-Type": "application/json", "X-Aite-Token": address.query.removeprefix("token=")}
    headers |= {name.replace("_", "-"): value for name, value in changed.items()}
    connection = http.client.HTTPConnection(address.netloc, timeout=60)
    try:
        connection.request(method, path, body if method == "POST" else None, headers)
        reply = connection.getresponse()
        return reply.status, reply.headers, reply.read().decode(errors="replace")
    finally:
        connection.close()


def test_each_button_works_in_chrome(shop, gitlab, tmp_path):
    shop.show("&lt;img src=x onerror=alert(1)> 3 cups")
    shop.pytest("--aite-no-lock")
    shop.show("2 cups")
    with shop.verdict_page() as url:
        play("buttons.aite", url, tmp_path)
    assert [issue["notes"] for issue in gitlab.issues] == [[]]
    states = [
        shop.stored(f"verdicts/{file.name}")["state"] for file in shop.folder.glob("results/latest/verdicts/*.json")
    ]
    assert states == ["done"] * 3


def test_an_error_is_shown_and_another_site_achieves_nothing_in_chrome(failed, gitlab, tmp_path):
    gitlab.fault = Fault("GET", 500)
    with failed.verdict_page() as url:
        play("faults.aite", url, tmp_path)
    assert len(gitlab.asked) == 1
    assert [file.name for file in failed.folder.glob("results/latest/verdicts/*.json")] == [
        "see-the-total.app-broken.json"
    ]


def test_requests_at_once_make_one_issue(failed, gitlab):
    with failed.verdict_page() as url, ThreadPoolExecutor(6) as pool:
        answers = {json.loads(body)["text"] for _, _, body in pool.map(lambda _: ask(url), range(6))}
    assert (answers, len(gitlab.issues)) == ({"Opened issue #1 in shop/app."}, 1)


def test_what_is_not_the_pages_own_request_is_refused(failed):
    with failed.verdict_page() as url:
        port, query = urlsplit(url).port, urlsplit(url).query
        refused = [
            (403, {"X_Aite_Token": ""}),
            (403, {"X_Aite_Token": "é"}),
            (403, {"X_Aite_Token": "", "path": f"/verdicts?{query}"}),
            (403, {"method": "GET", "path": "/"}),
            (403, {"method": "GET", "path": f"/?{query}x"}),
            *((403, {"Host": host}) for host in (f"evil.test:{port}", "127.0.0.1", f"127.0.0.1.evil.test:{port}")),
            (403, {"method": "GET", "path": f"/?{query}", "Host": f"evil.test:{port}"}),
            *((403, {"Origin": origin}) for origin in ("http://evil.test", "null", "http://127.0.0.1:1")),
            *((403, {"Sec_Fetch_Site": site}) for site in ("cross-site", "same-site")),
            (403, {"method": "GET", "path": f"/?{query}", "Sec_Fetch_Site": "cross-site"}),
            (413, {"body": BODY.ljust(16 * 1024 + 1)}),
            (413, {"body": BODY.ljust(5_000_000)}),
            (413, {"Content_Length": "9" * 5000}),
            (411, {"body": iter([BODY.encode()])}),
            (411, {"Content_Length": "-1"}),
            (415, {"Content_Type": "text/plain"}),
            *((400, {"body": body}) for body in ("", "[" * 9000, BODY.replace("app-", ""), BODY.replace("1", '"1"'))),
            *((404, {"body": BODY.replace("1", number)}) for number in ("0", "-1", "2")),
            *(
                (404, {"method": "GET", "path": f"{path}?{query}"})
                for path in ("/run.json", "/shots/../../../shop.aite")
            ),
            (501, {"method": "OPTIONS"}),
        ]
        for status, request in refused:
            found, headers, _ = ask(url, **request)
            assert (found, headers["X-Frame-Options"]) == (status, "DENY"), request
        assert not (failed.folder / "results" / "latest" / "verdicts").exists()
        assert ask(url, body=BODY.ljust(16 * 1024), Origin=f"http://127.0.0.1:{port}")[0] == 200


def test_it_listens_on_one_address_and_has_one_script_under_a_new_nonce(failed):
    with failed.started("verdict") as process, failed.verdict_page() as other:
        process.stdout.readline()
        url = process.stdout.readline().strip()
        port, query = urlsplit(url).port, urlsplit(url).query
        assert [one.laddr for one in psutil.Process(process.pid).net_connections()] == [("127.0.0.1", port)]
        with pytest.raises(ConnectionRefusedError):
            socket.create_connection(("127.0.0.2", port)).close()
        assert query != urlsplit(other).query
        assert "Address already in use" in failed.aite("verdict", f"--port={port}").output
        nonces = set()
        for _, headers, page in (ask(url, "GET", f"/?{query}") for _ in range(2)):
            (nonce,) = re.findall(r'<script type="module" nonce="([\w-]+)">', page)
            assert page.count("<script") == 1
            wanted = {"default-src 'none'", "frame-ancestors 'none'", f"script-src 'nonce-{nonce}'"}
            assert wanted <= set(headers["Content-Security-Policy"].split("; "))
            nonces.add(nonce)
        assert len(nonces) == 2
