import pytest

READER = "position:absolute; width:1px; height:1px; overflow:hidden; clip-path:inset(50%); white-space:nowrap"
TALL = "<div style='height:3000px'></div>"
WHEEL_BOX = (
    "<div id=box style='height:100px; overflow:hidden'><div id=rail><p style='height:900px'>Terms</p>"
    "<button onclick='out.textContent = \"Agreed\"'>Agree</button></div></div><p id=out></p><script>y = 0; %s</script>"
)
SPLASH = "position:fixed; inset:0; background:#fff"
ROWS = "<li style='%s'>One<li style='%s'>Two<li style='%s'>Three"

CASES = {
    "words for screen readers": (
        f"<button>Cart <span style='{READER}'>has 3 items</span></button><p style='position:absolute; left:-9999px'>"
        f"Skip",
        'verify role:button text:"Cart"',
        'verify role:button name:"Cart has 3 items"',
        'verify text:"Skip" gone',
        'verify text:"has 3 items"  # not-visible: is clipped to nothing',
    ),
    "text pushed out of its box, or with no colour": (
        "<h1 style='text-indent:-9999px; overflow:hidden'>Acme</h1><p style='color:transparent'>Paid</p>"
        "<p style='color:transparent; background:linear-gradient(red, blue); background-clip:text'>Sale</p>",
        'verify text:"Sale"',
        'verify text:"Acme" gone',
        'verify text:"Paid"  # not-visible: transparent colour',
    ),
    "a sheet under the window": (
        f"<h1>Shop</h1>{TALL}<div id=sheet style='position:fixed; top:100%; left:0'><button>Pay</button></div>",
        "click role:button  # not-visible: in a drawer outside the window",
    ),
    "a drawer beside a page that cannot be scrolled sideways": (
        "<body style='overflow-x:hidden'><h1>Shop</h1><nav style='position:absolute; left:100%; width:200px'>Menu",
        'verify text:"Menu"  # not-visible: the page cannot be scrolled there',
    ),
    "what scrolling reaches": (
        "<div dir=rtl style='width:200px; overflow:auto; white-space:nowrap'>"
        "<span style='margin-left:900px'>Near</span><b>Leftmost</b></div>"
        "<div style='height:80px; overflow:auto; display:flex; flex-direction:column-reverse'>"
        "<p style='flex:0 0 500px'>Newest<p>Oldest</div>"
        f"<div style='position:fixed; right:0; top:0; height:100%; overflow:auto'>{TALL}<i>Last</i></div>"
        f"<section style='content-visibility:auto; margin-top:4000px'>{TALL}<u>Deep</u></section>",
        *(f'{verb} text:"{text}"' for text in ("Leftmost", "Oldest", "Last", "Deep") for verb in ("verify", "click")),
    ),
    "the end of a dialog that is taller than the window": (
        "<div style='position:fixed; top:0; height:1500px; overflow:auto'><p style='height:1400px'>Form</p><button>"
        "Save",
        "click role:button  # not-visible: outside the window",
    ),
    "a card that is turned": (
        "<style>#card {transform-style:preserve-3d; rotate:y 180deg; position:relative; height:50px}"
        "#card p {position:absolute; backface-visibility:hidden}</style>"
        "<div id=card><p><b>Question</b></p><p style='transform:rotateY(180deg)'><b>Answer</b></p></div>",
        'verify text:"Answer"',
        'verify text:"Question"  # not-visible: turned away',
    ),
    "a card that is turned upside down": (
        "<p style='transform:scaleX(-1); backface-visibility:hidden'>Mirrored"
        "<p style='transform:rotateX(180deg); backface-visibility:hidden'>Back",
        'verify text:"Mirrored"',
        'verify text:"Back" gone',
    ),
    "clip paths": (
        "<p style='clip-path:inset(0 100% 0 0)'>Wiped<p style='clip-path:polygon(0 0, 100% 0, 100% 0, 0 0)'>Folded"
        "<p style='clip-path:ellipse(0 0 at 0 0)'>Closed<p style='clip-path:inset(calc(10% - 1px) round 4px)'>"
        "Trimmed text that is "
        "<b>long enough to reach past the trimmed edge of its paragraph</b><p style='scale:0.01'>Shrunk"
        "<div style='clip-path:circle(0)'><p style='position:fixed; top:300px'>Escaped</div>",
        *(f'verify text:"{text}" gone' for text in ("Wiped", "Folded", "Closed", "Shrunk", "Escaped")),
        'verify text~:"long enough"',
    ),
    "lines past a clamp": (
        "<p onclick='this.id = \"read\"' style='width:12ch; font:16px/20px monospace; height:40px; overflow:hidden'>"
        "Brushed steel kettle with a long spout and free returns</p>",
        'verify css:p text:"Brushed steel kettle"',
        'verify text~:"free returns" gone',
        'click text:"Brushed steel kettle with a long spout and free returns"',
        "verify css:#read",
        'verify text~:"free returns"  # not-visible: its text is cut off by <p id="read">',
    ),
    "a clamped title is not gone": (
        "<h2 style='width:8ch; display:-webkit-box; -webkit-box-orient:vertical; -webkit-line-clamp:1; "
        "overflow:hidden'>"
        "Annual report of the board</h2><p style='width:5ch; overflow:hidden; white-space:nowrap; "
        "text-overflow:ellipsis'>"
        "mia@example.test",
        'verify text:"mia@example.test"',
        'verify text:"Annual report of the board" gone  # mismatch: still there',
    ),
    "the slides of a carousel": (
        "<div style='width:300px; overflow:hidden'><div style='display:flex; translate:-300px'>"
        + "".join(f"<p style='flex:0 0 300px'>Slide {n} <button>Buy</button>" for n in (1, 2, 3)),
        'verify css:p texts:"Slide 2 Buy"',
        "click role:button",
        'verify text~:"Slide 3"  # not-visible: cut off',
    ),
    "a page that cannot be scrolled": (
        f"<html style='overflow:hidden'><h1>Order</h1>{TALL}<button>Pay</button>",
        "scroll role:button  # not-visible: cannot be scrolled there",
    ),
    "a frame that cannot be scrolled": (
        f'<iframe scrolling=no srcdoc="<p>Top</p>{TALL}<button>Pay</button>"></iframe>',
        'verify text:"Top"',
        "click role:button  # not-visible: cannot be scrolled there",
    ),
    "the part of a frame that its parent cuts off": (
        "<div style='height:60px; overflow:hidden'>"
        "<iframe style='height:600px' srcdoc='<p>Top<p style=margin-top:300px>Paid'></iframe></div>",
        'verify text:"Top"',
        'verify text:"Paid"  # not-visible: ',
    ),
    "what slides in once it is scrolled to": (
        f"<h1>Plans</h1>{TALL}<button id=b style='translate:-200px'>Pricing</button>"
        "<script>onscroll = () => (b.style.translate = 0)</script>",
        "click role:button",
        "verify role:button",
    ),
    "a splash that another element generates": (
        "<style>#s::before {content:''; position:fixed; top:0; left:0; width:100vw; height:100vh; background:#fff}"
        f"</style><h1>Dashboard</h1>{TALL}<div id=s></div>",
        "verify role:heading  # not-visible: hidden behind",
    ),
    "an error overlay in a frame": (
        "<h1>Dashboard</h1><iframe style='position:fixed; inset:0; width:100%; height:100%; border:0' "
        "srcdoc='<body style=background:#000>'></iframe>",
        "verify role:heading  # not-visible: hidden behind <iframe>",
    ),
    "sticky cards": (
        "".join(f"<p style='position:sticky; top:0; height:100vh; margin:0; background:#eee'>Card {n}" for n in "123"),
        'scroll text:"Card 3"',
        'verify text:"Card 1"',
    ),
    "a dash that is no minus, and a minus before a unit": (
        "<style>li::before {content:'-'; margin-right:12px} p::before {content:'−'}</style>"
        "<ul><li>2023</ul><p><b>5.00</b> <i>EUR</i></p>",
        'verify css:li text:"2023"',
        "verify css:li number:is equals:2023",
        "verify css:b number:is equals:-5",
    ),
    "a switch with no label": (
        "<div onclick='event.target == box || box.click()' style='width:40px; height:20px'>"
        f"<input id=box type=checkbox aria-label=Dark style='{READER}'></div>",
        "check label:Dark",
        "verify label:Dark checked",
    ),
    "a click does not scroll a cut box that it passes": (
        f"{TALL}<div id=box style='height:100px; overflow:hidden'><p style='height:50px'></p>"
        f"<button onclick='this.textContent = box.scrollTop'>Go</button>{TALL}</div>",
        "click role:button",
        'verify role:button text:"0"',
    ),
    "a box that the wheel scrolls": (
        WHEEL_BOX % "box.onwheel = (event) => (box.scrollTop += event.deltaY)",
        'verify text:"Agree"',
        "click role:button",
        'verify text:"Agreed"',
        'verify text:"Terms" gone  # mismatch: still there',
    ),
    "a box whose content the wheel shifts": (
        WHEEL_BOX
        % "box.onwheel = ({deltaY}) => requestAnimationFrame(() => (rail.style.translate = `0 ${(y -= deltaY)}px`))",
        "click role:button",
        'verify text:"Agreed"',
    ),
    "the wheel is not turned where it makes no difference": (
        WHEEL_BOX % "box.onwheel = () => (out.textContent = 'Zoomed')",
        'verify text:"Terms"',
        'verify text:"Zoomed" gone',
    ),
    "a splash that takes no pointer events": (
        f"<h1>Dashboard</h1>{TALL}<p>Footer<div id=splash style='{SPLASH}; pointer-events:none'>Loading</div>",
        'verify css:body text:"Loading"',
        'verify text:"Footer"  # not-visible: hidden behind <div id="splash"> "Loading"',
    ),
    "a generated splash": (
        f"<style>body::after {{content:''; {SPLASH}; background:linear-gradient(#123, #456)}}</style><li>A<li>B",
        "verify css:li count:2  # not-visible: a layer of <body>",
    ),
    "a splash over a frame": (
        f"<iframe srcdoc='<p>Total 5'></iframe><div style='{SPLASH}'></div>",
        "verify css:p number:is equals:5  # not-visible: hidden behind",
    ),
    "a skeleton on one row of a long list": (
        "<div>" + "<p>Row" * 40 + "<p style='position:relative'>Paid<i style='position:absolute; inset:0; "
        "background:#ddd; pointer-events:none'></i>" + "<p>Row" * 40,
        'verify text:"Paid"  # not-visible: hidden behind <i>',
    ),
    "a skeleton on one card": (
        "<div style='display:grid'><p style='grid-area:1/1'>Balance 5</p><div style='grid-area:1/1; background:#ddd'>",
        'verify text:"Balance 5"  # not-visible: hidden behind',
    ),
    "covers that hide nothing for good": (
        f"<div style='{SPLASH}; z-index:-1'></div><div style='{SPLASH}; background:#0008'></div>"
        "<p>Dimmed</p><div style='height:650px'></div><p>Under the bar</p>"
        f"{TALL}<footer style='position:fixed; inset:auto 0 0; height:100px; background:#fff'></footer>"
        "<div style='position:relative'><i style='position:absolute; inset:0; background:#fff'></i>"
        "<b style='position:relative'>Raised</b></div>",
        *(f'verify text:"{text}"' for text in ("Dimmed", "Under the bar", "Raised")),
    ),
    "a heading that a fixed bar always hides": (
        f"<p>Welcome</p>{TALL}<header style='position:fixed; inset:0 0 auto; height:100px; background:#fff'></header>",
        'verify text:"Welcome"  # not-visible: hidden behind <header>',
    ),
    "order and reversal": (
        f"<ul id=a style='display:flex; gap:30px'>{ROWS % ('order:3', '', '')}</ul>"
        f"<ul id=b style='display:flex; flex-direction:column-reverse'>{ROWS % ('', '', '')}</ul>"
        f"<ul id=c style='display:grid'>{ROWS % ('grid-row:2', 'grid-row:3', 'grid-row:1')}</ul>"
        f"<ul id=d style='columns:2'>{ROWS % ('translate:0 -2px', '', '')}</ul>"
        f"<ul id=e dir=rtl style='display:flex; gap:30px'>{ROWS % ('scale:1.1; translate:1px', '', '')}</ul>",
        "verify css:li in css:#a texts:Two Three One",
        "verify css:li in css:#b texts:Three Two One",
        "verify css:li in css:#c texts:Three One Two",
        "verify css:li in css:#d texts:One Two Three",
        "verify css:li in css:#e texts:One Two Three",
        'verify css:li index:1 in css:#b text:"Three"',
        "verify css:li in css:#a texts:One Two Three  # mismatch: differ",
    ),
    "generated signs and scales": (
        "<style>.minus::before {content:'-'} .owed::before {content:'('} .owed::after {content:')'}"
        ".k::after {content:'k'} li::before {content:'- '} td::before {content:'Q1: '}</style>"
        "<p id=a class=minus>$40</p><p id=b class=owed onclick='this.className = \"\"'>7</p>"
        "<p class=minus><b id=c>3</b></p><p id=d class=k>12</p><li>3 apples</li><table><td>9</table>",
        'verify css:#a text:"-$40"',
        "verify css:#b number:is equals:-7",
        "verify css:#c number:is equals:-3",
        'verify css:li text:"3 apples"',
        "verify css:td number:is equals:9",
        "capture css:#b as:before",
        "click css:#b",
        "verify css:#b number:changed-by from:before equals:14",
        "verify css:#d number:is equals:12  # mismatch: abbreviated",
    ),
    "characters that are not drawn": ("<p>5\u061c0\ufe0f \U000e0041kg", 'verify text:"50 kg"'),
    "roles and states from ElementInternals": (
        "<x-part data-role=button data-aria-label=Close data-aria-disabled=true>x</x-part>"
        "<x-part data-role=slider data-aria-value-now=7 aria-label=Volume>-</x-part>"
        "<x-part data-role=alert role=status>Saved</x-part><div id=host></div>"
        "<script>customElements.define('x-part', class extends HTMLElement {"
        "connectedCallback() { Object.assign(this.attachInternals(), this.dataset) } });"
        "host.attachShadow({mode: 'closed'}).innerHTML = '<x-part data-role=alertdialog>Declined</x-part>'</script>",
        'verify role:button name:"Close" disabled',
        'verify role:slider name:"Volume" value:"7"',
        'verify role:status text:"Saved"',
        "verify role:alert gone",
        "verify role:alertdialog gone  # mismatch: still there",
    ),
    "hidden controls in their widgets": (
        f"<span style='position:relative; padding:9px'><input type=checkbox aria-label=Alone style='opacity:0'></span>"
        f"<label><input type=checkbox style='{READER}'>Terms</label>"
        "<label><input type=radio style='position:absolute; left:-9999px'>Post</label>"
        "<div><input aria-label=Trap style='position:absolute; left:-9999px'>Note</div>",
        *(f"check label:{label}" for label in ("Alone", "Terms", "Post")),
        'type label:Trap "x"  # not-visible: no scrolling reaches',
    ),
}


@pytest.mark.parametrize("case", CASES)
def test_visible_is_what_a_person_sees(judge, case):
    judge(*CASES[case])
