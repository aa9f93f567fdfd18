import pytest

from tests.tools.explore.conftest import site_of

pytestmark = pytest.mark.slow

FADING = '<p role="alert">Something went wrong.</p><script>setTimeout(() => document.body.remove(), 4000)</script>'
AWAY = (
    '<a href="http://social.example/?url=tea">Share</a> <button>Brew</button>'
    '<button onclick="setTimeout(() => location = document.links[0].href, 400)">Share later</button>'
)
ODD_ANSWERS = {
    "/get-only": lambda request: request.reply(405 if request.command == "HEAD" else 404, "", {}),
    "/sets-cookie": lambda request: request.reply(302, "", {"Location": "/none", "Set-Cookie": "seen=1"}),
    "/hangs": lambda request: request.rfile.read(1),
}
# Each is a page, the lines that are run on it, and the reason of their failure.
CASES = {
    "sound": ("<h1>Tea</h1>", ["verify healthy"], None),
    "late": ("<script>setTimeout(() => late(), 600)</script>", ["verify healthy"], "mismatch"),
    "fading": (FADING, ["verify healthy timeout:9s"], "mismatch"),
    "doubtful": ("<p>1 results</p>", ["verify healthy"], None),
    "named": ("<p>1 results</p>", ["verify healthy rule:plural"], "mismatch"),
    "off": ("<p>Tea</p>", ["verify healthy rule:seo-title"], "mismatch"),
    "other": ("<p>Lorem ipsum</p>", ["verify healthy rule:plural"], None),
    "negated": ("<p>Lorem ipsum</p>", ["verifyNot healthy"], None),
    "negated-sound": ("<p>Tea</p>", ["verifyNot healthy"], "mismatch"),
    "required": ("<p>Lorem ipsum</p>", ["require healthy"], "pre-state"),
    "unknown": ("", ["verify healthy rule:plurals"], "check-failed"),
    "unknown-axe": ("", ["verify healthy rule:axe-image-alts"], "check-failed"),
    "no-action": ("<button>Go</button>", ["verify healthy rule:dead-control"], "pre-state"),
    "checked": ('<input type="checkbox" role="switch" checked>', ["check role:switch", "verify healthy"], None),
    "left": ("<script>early()</script>", ['goto "/sound"', "verify healthy"], None),
    "error-page": ('<a href="/none">Go</a>', ["click role:link", "verify healthy rule:plural"], "navigation"),
    "shared": (AWAY, ["click role:link", "verify healthy rule:dead-share"], None),
    "shared-late": (AWAY, ['click text:"Share later"', "verify healthy rule:dead-share"], None),
    "shared-nothing": (AWAY.replace("=tea", "="), ["click role:link", "verify healthy rule:dead-share"], "mismatch"),
    "dead-then-away": (AWAY, ["click text:Brew", "click role:link", "verify healthy rule:dead-control"], "mismatch"),
    "away": (AWAY, ["click role:link", "verify healthy rule:plural"], "navigation"),
    "dead-end": ('<a href="/none">Share</a>', ["click role:link", "verify healthy rule:dead-share"], "navigation"),
    "framed": ('<iframe src="/other"></iframe>', ["verify healthy"], None),
    "shadow": ('<p><template shadowrootmode="closed">Lorem ipsum</template></p>', ["verify healthy"], "mismatch"),
    "lazy": ('<div style="height: 9999px"></div><img loading="lazy" src="/none.png">', ["verify healthy"], "mismatch"),
    "anchor": ('<a href="/sound#pot">Pot</a>', ["click role:link", "verify healthy rule:broken-anchor"], "mismatch"),
    "harmful": ('<a href="/items/7">Remove</a> <a href="/logout">Bye</a>', ["verify healthy"], None),
    "guarded": (
        """<a href="/items/8" onclick="return confirm('Delete it?')">Go</a> <a href="/items/9">×</a>""",
        ["verify healthy"],
        None,
    ),
    "no-head": ('<a href="/get-only">Go</a>', ["verify healthy rule:broken-link"], "mismatch"),
    "cookie": ('<a href="/sets-cookie">Go</a>', ["verify healthy rule:broken-link"], "mismatch"),
    "silent": ('<a href="/hangs">Go</a>', ["verify healthy rule:broken-link"], "mismatch"),
    "clock": (
        "<button>Add to cart</button><p></p><script>setInterval(() => "
        'document.querySelector("p").textContent = new Date().toTimeString().slice(0, 8), 200)</script>',
        ['verify text~:":"', "click role:button", "verify healthy rule:dead-add-to-cart"],
        "mismatch",
    ),
    "tier": (
        "<p>Tier 1 users</p><p>Photo © 2011</p>",
        ["verify healthy rule:plural", "verify healthy rule:old-copyright"],
        None,
    ),
    "gift-card": (
        "<h1>Cart</h1><p>Subtotal: $40.00</p><p>Gift card: -$15.00</p><p>Shipping: $5.00</p><p>Total: $30.00</p>",
        ["verify healthy rule:cart-sum"],
        None,
    ),
    "slow-script": (
        '<button onclick="for (const end = Date.now() + 3200; Date.now() < end; ); this.append(1)">Go</button>',
        ["click role:button timeout:20s", "verify healthy rule:frozen-page"],
        "mismatch",
    ),
}


@pytest.mark.parametrize("browser", ["chromium", "chromium-headless-shell"])
def test_what_passes_and_what_fails(expedition, browser):
    tests = (
        f'test "{name}"\nstart "/{name}"\nstep "Audit"\n' + "\n".join(lines) for name, (_, lines, _) in CASES.items()
    )
    expedition.write("audit.aite", "\n".join(tests))
    asked = []
    with site_of({f"/{name}": page for name, (page, _, _) in CASES.items()} | ODD_ANSWERS, asked) as url:
        options = [f"--aite-base-url={url}", f"--aite-chrome={browser}", "--aite-no-probes"]
        outcome = expedition.run_scripts(*options)
    reasons = {name: outcome.failures.get(name, {}).get("reason") for name in outcome.tests}
    assert reasons == {name: reason for name, (_, _, reason) in CASES.items()}, outcome.output
    assert outcome.tests["doubtful"]["warnings"] == ['plural: The page says "1 results"']
    assert outcome.tests["framed"]["warnings"] == ["what frames show was not audited"]
    assert 'did you mean "axe-image-alt"' in outcome.failures["unknown-axe"]["message"]
    assert [request for request in asked if "items" in request or "logout" in request] == []
