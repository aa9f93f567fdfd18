"""`request` against a server that answers with the very bytes that a test gives."""

import gzip
import itertools
import socketserver
import threading

import pytest


@pytest.fixture
def aite_base_url(server):
    return f"http://127.0.0.1:{server.server_address[1]}"


@pytest.fixture
def server():
    class Handler(socketserver.StreamRequestHandler):
        def handle(self):
            head = b"".join(itertools.takewhile(bytes.strip, self.rfile)).decode()
            # A probe after a failure only connects.
            if not head:
                return
            length = head.lower().partition("content-length:")[2].partition("\r")[0]
            server.asked.append(head + self.rfile.read(int(length or 0)).decode())
            self.wfile.write(server.answers.pop(0))

    with socketserver.TCPServer(("127.0.0.1", 0), Handler) as server:
        server.asked, server.answers = [], []
        threading.Thread(target=server.serve_forever, args=(0.01,), daemon=True).start()
        yield server
        server.shutdown()


def answer(status=200, body=b"{}", *headers):
    return b"\r\n".join([b"HTTP/1.1 %d X" % status, b"Content-Length: %d" % len(body), *headers, b"", body])


def lines_of(server):
    return [asked.partition(" HTTP/")[0] for asked in server.asked]


def test_early_hints_are_not_the_response(aite, server):
    server.answers = [b"HTTP/1.1 103 Early Hints\r\nLink: </a.css>\r\n\r\n" + answer(201, b'{"id": 7}')]
    aite.do('request POST "/a" status:201 as:made', 'verify "${made.id}" equals:7')


def test_gzip_is_undone(aite, server):
    server.answers = [answer(200, gzip.compress(b'{"id": 7}'), b"Content-Encoding: gzip")]
    aite.do('request GET "/a" as:got', 'verify "${got.id}" equals:7')


def test_the_limit_holds_for_what_gzip_unpacks_to(aite, server):
    server.answers = [answer(200, gzip.compress(bytes(21 * 2**20)), b"Content-Encoding: gzip")]
    with pytest.raises(AssertionError, match="over the limit of 20 MB"):
        aite.do('request GET "/a"')


@pytest.mark.parametrize(
    ("location", "asked"),
    [
        ("/tee/grün?q=ü".encode(), "/tee/gr%C3%BCn?q=%C3%BC"),
        ("/grün".encode("latin-1"), "/gr%FCn"),
        (b"/a%2Fb?sig=c%2Fd%3D%7E", "/a%2Fb?sig=c%2Fd%3D%7E"),
        (b"../b c", "/b%20c"),
    ],
)
def test_a_location_is_followed_as_chrome_would(aite, server, location, asked):
    server.answers = [answer(302, b"", b"Location: " + location), answer()]
    aite.do('request GET "/x/y"')
    assert lines_of(server) == ["GET /x/y", f"GET {asked}"]


def test_a_redirect_carries_cookies_and_keeps_the_body_only_if_it_should(aite, server):
    server.answers = [
        answer(307, b"", b"Location: /b", b"Set-Cookie: a=1"),
        answer(303, b"", b"Location: /c"),
        answer(),
    ]
    aite.do('request POST "/a" json:"[1]"')
    assert lines_of(server) == ["POST /a", "POST /b", "GET /c"]
    facts = [(one.endswith("[1]"), "application/json\r" in one, "a=1" in one) for one in server.asked]
    assert facts == [(True, True, False), (True, True, True), (False, False, True)]


def test_a_scripts_header_does_not_follow_a_redirect_to_another_origin(aite, server):
    elsewhere = b"Location: http://app.localhost:%d/b" % server.server_address[1]
    server.answers = [answer(302, b"", elsewhere), answer()]
    aite.do('request GET "/a" header:"X-Key: k"')
    assert [("x-key" in one.lower(), "app.localhost" in one) for one in server.asked] == [(True, False), (False, True)]


@pytest.mark.parametrize(
    ("given", "said"),
    [
        (b"", "hung up"),
        (answer(200, b"12345")[:-2], "hung up"),
        (b"nonsense\r\n\r\n", "is broken"),
        (answer(200, b"no gzip", b"Content-Encoding: gzip"), "is broken"),
        (answer(302, b"", b"Location: app://home"), "no web URL"),
    ],
)
def test_a_broken_response_fails_and_is_not_asked_for_again(aite, server, given, said):
    server.answers = [given, answer(), answer(), answer()]
    with pytest.raises(AssertionError, match=said):
        aite.do('request DELETE "/a"')
    assert lines_of(server).count("DELETE /a") == 1


def test_a_request_goes_through_the_environments_proxy(aite, aite_base_url, server, monkeypatch):
    monkeypatch.setenv("http_proxy", aite_base_url.replace("//", "//mia:pw@"))
    monkeypatch.setenv("no_proxy", "")
    aite.do('set url "http://shop.test/a"')
    aite._options.worker.named_hosts.add("shop.test")
    server.answers = [answer()]
    aite.do('request GET "${url}"')
    assert (lines_of(server), "Basic bWlhOnB3" in server.asked[0]) == (["GET http://shop.test/a"], True)
