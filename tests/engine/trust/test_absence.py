import pytest

from fixtures.server import OUTSIDE_HOST
from tests.engine.trust.conftest import url_of

LATE = "<h1>Reports</h1><ul id=list></ul><script>const show = () => (list.innerHTML = '<li>Salaries'); %s</script>"
GONE = 'verify text:"Salaries" gone'
STILL_THERE = f"{GONE}  # mismatch: still there"
VIRTUAL = (
    "<div id=box style='height:150px; overflow:auto'><table><tbody id=rows></table></div><p id=out></p><script>"
    "const draw = () => { const first = Math.min(Math.floor(box.scrollTop / 30), 34);"
    "rows.innerHTML = `<tr style='height:${first * 30}px'></tr>` + Array.from({length: 6}, (_, at) =>"
    "`<tr style='height:30px'><td>Row ${first + at + 1}`).join('') + `<tr style='height:${(34 - first) * 30}px'>"
    "</tr>` };"
    "draw(); let timer; box.onscroll = () => { out.textContent = 'at ' + Math.round(box.scrollTop); %s }</script>"
)
SLOWLY = "clearTimeout(timer); timer = setTimeout(draw, 600)"
ON_THE_PAGE = (
    "<h1>Feed</h1><div id=rail style='height:6000px; position:relative'></div><script>const draw = () => {"
    "const first = Math.floor(scrollY / 100); rail.innerHTML = Array.from({length: 9}, (_, at) => first + at)"
    ".filter((n) => n < 60).map((n) => `<article style='position:absolute; height:100px; top:${n * 100}px'>"
    "Post ${n}</article>`)"
    ".join('') }; onscroll = draw; draw()</script>"
)


def outside(markup, attributes=""):
    return (
        f"<h1>Pay</h1><iframe id=f {attributes}></iframe>"
        f"<script>f.src = `http://{OUTSIDE_HOST}:${{location.port}}{url_of(markup)}`</script>"
    )


CASES = {
    "a click before a classic script has come": (
        "<button id=b>Add</button><script>onload = () => document.head.append(Object.assign("
        "document.createElement('script'), {src: code('b.onclick = () => "
        "(b.textContent = 1)') + '&wait=400'}))</script>",
        "click role:button",
        'verify role:button text:"1" timeout:1s',
    ),
    "a key before two fetches in a row": (
        "<p id=p>Keys</p><script>api('wait=200').then(() => api('wait=201')).then(() => (onkeydown = () => "
        "p.append('!')))</script>",
        "press x",
        'verify text:"Keys!" timeout:1s',
    ),
    "data that a click asks for in the next frame": (
        LATE % "onclick = () => requestAnimationFrame(() => api('wait=400').then(show))",
        "click css:h1",
        STILL_THERE,
    ),
    "data that comes by XHR and then by fetch": (
        LATE % "const x = new XMLHttpRequest(); x.open('GET', '/answer?wait=300'); x.onload = () => "
        "api('wait=301').then(show); x.send()",
        'verifyNot text:"Salaries" timeout:50ms  # mismatch: held',
    ),
    "data that a worker fetches": (
        LATE % "const w = new Worker(code('onmessage = () => fetch(`/answer?wait=400`).then(() => postMessage(0))')); "
        "w.onmessage = show;"
        "onclick = () => w.postMessage(0)",
        "click css:h1",
        STILL_THERE,
    ),
    "an empty shell": ("<div id=root></div>", f"{GONE}  # timeout: shows nothing at all"),
    "a shell that a timer fills": (
        "<div id=root></div><script>setTimeout(() => (root.innerHTML = 'Salaries'), 300)</script>",
        f"{GONE} timeout:2s  # mismatch: still there",
    ),
    "polling, a stream and a clock": (
        LATE % "const poll = () => api('wait=150&t=' + Date.now()).then(poll); poll(); let n = 0; setInterval(() => "
        "api('wait=250&n=' + n++), 100);"
        "new EventSource('/answer?wait=9000'); setInterval(() => (list.textContent = Date.now()), 10)",
        GONE,
        "click css:h1",
        "verify no-errors",
    ),
    "the tenth page of a list": (
        LATE % "const next = (n) => (n > 10 ? show() : api('wait=20&page=' + n).then(() => next(n + 1))); next(1)",
        STILL_THERE,
    ),
    "a click's own request to a URL that is polled": (
        LATE % "const get = () => api('wait=300'); const poll = () => get().then(poll); poll();"
        "onclick = () => get().then(show)",
        *(GONE, "click css:h1", STILL_THERE),
    ),
    "a toast that is sliding in": (
        "<h1 onclick='t.style.top = 0'>Save</h1><p id=t style='position:fixed; top:-900px; transition:top .5s .2s'>"
        "Salaries",
        "click css:h1",
        STILL_THERE,
    ),
    "capitals": (
        "<p>SALARIES</p>",
        'verify text-i:"Salaries"',
        'verify text~:"sal" count:0  # mismatch: 1',
    ),
    "capitals under verifyNot": (
        "<p role=alert>PAYMENT FAILED</p>",
        'verifyNot role:alert text~:"failed"  # mismatch: held',
    ),
    "a hidden box that an action would take": (
        "<label><input type=checkbox data-testid=terms style='opacity:0'>Terms</label>",
        "verify testid:terms gone  # mismatch: still there",
    ),
    "a row far under a dialog that locks the page": (
        "<body style='overflow:hidden'><div style='height:2000px'></div><p>Salaries</p><dialog open>Sure?</dialog>",
        STILL_THERE,
    ),
    "a row in a pane that a backdrop locks": (
        "<main style='height:600px; overflow:hidden'><div style='height:2000px'></div><p>Salaries</p></main>"
        "<div style='position:fixed; inset:0; background:#0008'>Sure?</div>",
        STILL_THERE,
    ),
    "another host's frame that lacks it": (outside("<p>Card number"), GONE, 'verifyNot text:"Salaries" timeout:50ms'),
    "another host's frame, two deep and in a closed root": (
        outside("<iframe srcdoc='<p><template shadowrootmode=closed>Salaries</template>'></iframe>"),
        f"{GONE} timeout:1s  # mismatch: still there",
    ),
    "a flash in another host's frame": (
        outside(
            "<p id=p>Card<script>setTimeout(() => { p.append(' declined'); setTimeout(() => "
            "p.remove(), 100) }, 1500)</script>"
        ),
        'verifyNot text~:"declined" timeout:20s  # mismatch: held',
    ),
    "the text of another host's frame is not read": (
        outside("<p role=alert>Card declined"),
        'verifyNot role:alert text:"Paid" timeout:1s  # not-allowed: may not be read',
    ),
    "a frame that did not load": (
        "<main>Pay</main><iframe src=/hang-up></iframe>",
        'verify text:"Salaries" in role:main gone',
        f"{GONE}  # navigation: error page",
    ),
    "a lazy frame": (
        "<h1>Pay</h1><div style='height:20000px'></div><iframe loading=lazy src='/answer?body=Salaries'></iframe>",
        f"{GONE} timeout:1s  # mismatch: still there",
    ),
    "a table with spacer rows": (
        VIRTUAL % "draw()",
        'verify text:"Row 41" gone',
        'verify text:"at 0"',
        'verify role:row has:"Row 40" count:0  # mismatch: is scrolled',
    ),
    "a list that draws once the scrolling has paused": (
        VIRTUAL % "clearTimeout(timer); timer = setTimeout(draw, 100)",
        'verifyNot text:"Row 17" timeout:50ms  # mismatch: ',
    ),
    "a list that fetches its rows": (
        VIRTUAL % "api('wait=50&at=' + box.scrollTop).then(draw)",
        'verify text:"Row 23" gone  # mismatch: is scrolled',
    ),
    "a list that the page scrolls": (
        ON_THE_PAGE,
        'verify text:"Post 60" gone',
        'verify text:"Post 59" gone  # mismatch: is scrolled',
    ),
    "a list that shows placeholders while it is scrolled": (
        VIRTUAL % "draw(); for (const cell of rows.querySelectorAll('td')) cell.textContent = 'Loading';"
        "clearTimeout(timer); timer = setTimeout(draw, 100)",
        'verify text:"Row 9" gone  # mismatch: is scrolled',
    ),
    "empty rows that are filled as they come into view": (
        "<style>#box p {height:30px; margin:0}</style><div id=box style='height:150px; overflow:auto'></div><script>"
        "const seen = new IntersectionObserver((all) => all.forEach(({target, isIntersecting}) =>"
        "(target.textContent = isIntersecting ? 'Row ' + target.title : '')));"
        "for (let n = 0; n < 40; n++) seen.observe(box.appendChild(Object.assign(document.createElement('p'),"
        "{title: n})))</script>",
        'verify text:"Row 1"',
        'verify text:"Row 33" gone  # mismatch: is scrolled',
    ),
    "a list that goes sideways": (
        "<div id=box style='width:300px; overflow:auto'><div id=rail style='position:relative; width:3000px; "
        "height:40px'></div></div><script>(box.onscroll = () => (rail.innerHTML = [0, 1, 2, 3].map((at) => at + "
        "Math.floor(box.scrollLeft / 100)).filter((n) => n < 30).map((n) => `<b style='position:absolute; width:100px; "
        "left:${n * 100}px'>Day ${n}</b>`).join('')))()</script>",
        'verify text:"Day 30" gone',
        'verify text:"Day 29" gone  # mismatch: is scrolled',
    ),
    "rows that are nearly as tall as the window": (
        ON_THE_PAGE.replace("100", "500").replace("6000", "5000").replace("n < 60", "n < 10").replace("h: 9", "h: 3"),
        'verify text:"Post 10" gone',
        'verify text:"Post 9" gone  # mismatch: is scrolled',
    ),
    "a bare role with an undrawn row's text": (
        VIRTUAL % "draw()",
        'verifyNot role:row text:"Row 41" timeout:50ms',
        'verifyNot role:row text:"Row 30" timeout:50ms  # mismatch: ',
    ),
    "a list that is slow to draw": (VIRTUAL % SLOWLY, 'verify text:"Row 8" gone  # mismatch: is scrolled'),
    "scrolling in a list that is slow to draw": (VIRTUAL % SLOWLY, 'scroll text:"Row 8"', 'verify text:"Row 8"'),
    "a list whose placeholders stay long": (
        VIRTUAL % f"draw(); for (const cell of rows.querySelectorAll('td')) cell.textContent = 'Loading'; {SLOWLY}",
        'verify text:"Row 8" gone  # mismatch: is scrolled',
    ),
    "room that is never filled": (VIRTUAL % "", 'verify text:"Row 8" gone', "verify css:td count:6"),
    "a count of the drawn rows": (VIRTUAL % "draw()", "verify css:td count:6  # mismatch: cannot be counted"),
    "the texts of the drawn rows": (
        VIRTUAL % "draw()",
        'verify text~:"Row 2" texts:"Row 2"  # mismatch: cannot be counted',
    ),
    "a count that undrawn rows may reach": (
        VIRTUAL % "draw()",
        "verifyNot css:td count:2 timeout:50ms",
        "verifyNot css:td count-min:20 timeout:50ms  # mismatch: cannot be counted",
    ),
    "a count to which undrawn rows add nothing": (
        VIRTUAL.replace("<table>", "<b style='position:sticky; top:0'>Name</b><table>") % "draw()" + "<h1>Rows</h1>",
        'verify text:"Row 3" count:1',
        'verify css:"h1, b" count-max:2',
        "verify css:td count-min:6",
    ),
    "no list is scrolled for a dialog": (
        VIRTUAL % "draw()",
        *("verify role:dialog gone", 'capture text~:"at 0" count as:scrolled', 'verify "${scrolled}" equals:0'),
    ),
    "a list outside the scope is left alone": (
        VIRTUAL % "draw()" + "<main>Empty</main>",
        'verify text:"Row 40" in role:main gone',
        'capture text~:"at 0" count as:scrolled',
        'verify "${scrolled}" equals:0',
    ),
}


@pytest.mark.parametrize("case", CASES)
def test_absence_passes_only_on_what_was_searched_on_a_settled_page(judge, case):
    judge(*CASES[case])


@pytest.mark.parametrize(
    ("check", "before", "after"),
    [
        ('verify role:link name:"Delete" count:0', "<a href=#>Delete 2 drafts</a>", "<a href=#>Delete account</a>"),
        ('verifyNot role:button text:"Publish" in role:main', "<main>Page", "<main><button>Now publish it</button>"),
    ],
)
def test_a_new_longer_name_is_drifted(judge, check, before, after):
    line = f"{check} timeout:100ms"
    judge(before, line)
    judge(before.replace("2", "3") + "<button>Publisher</button><a href=#>Undelete</a>", line)
    judge(after, f"{line}  # drifted: is new")
