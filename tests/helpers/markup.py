"""Random markup of the kinds that bear on roles and names."""

import random

WORDS = ["Save", "order", "Ann", "été", "two words", "5", "Zoë", "a-b"]
PHRASING = ["span", "b", "em", "strong", "code", "small", "mark", "time", "abbr", "sub"]
BLOCKS = ["div", "p", "section", "article", "nav", "aside", "header", "footer", "main", "h2", "figure", "blockquote"]
ROLES = [
    "button",
    "link",
    "tab",
    "menuitem",
    "checkbox",
    "switch",
    "heading",
    "img",
    "group",
    "region",
    "none",
    "bogus",
]
STYLES = ["display:block", "display:inline-block", "display:none", "visibility:hidden", "text-transform:uppercase"]
INPUTS = ["text", "search", "email", "number", "checkbox", "radio", "range", "submit", "button", "reset"]
HEAD = '<!doctype html><meta charset="utf-8"><style>.before::before{content:"pre "} .after::after{content:"!"}</style>'


class Generator:
    def __init__(self, seed):
        self.random = random.Random(seed)
        self.ids = 0

    def page(self, samples):
        return HEAD + "\n".join(f"<div>{self.sample()}</div>" for _ in range(samples))

    def sample(self):
        return self.random.choice([self.block, self.control, self.labelled, self.referred, self.structure])()

    def word(self):
        return self.random.choice(WORDS)

    def attributes(self):
        options = {
            "aria-label": self.word(),
            "title": self.word(),
            "style": self.random.choice(STYLES),
            "class": self.random.choice(["before", "after"]),
            "aria-hidden": "true",
        }
        return "".join(f' {name}="{value}"' for name, value in options.items() if self.random.random() < 0.1)

    def phrase(self, depth=2):
        parts = []
        for _ in range(self.random.randint(1, 3)):
            kind = self.random.random()
            if kind < 0.5 or not depth:
                parts.append(self.word())
            elif kind < 0.6:
                parts.append(f'<img src="data:," width="9" height="9" alt="{self.random.choice([self.word(), ""])}">')
            elif kind < 0.65:
                parts.append("<br>")
            else:
                tag = self.random.choice(PHRASING)
                parts.append(f"<{tag}{self.attributes()}>{self.phrase(depth - 1)}</{tag}>")
        return self.random.choice(["", " "]).join(parts)

    def block(self):
        tag = self.random.choice(BLOCKS)
        role = f' role="{self.random.choice(ROLES)}"' if self.random.random() < 0.5 else ""
        inner = self.control() if self.random.random() < 0.3 else ""
        return f"<{tag}{role}{self.attributes()}>{self.phrase()}{inner}</{tag}>"

    def field(self, extra=""):
        kind = self.random.choice([*INPUTS, "select", "textarea"])
        extra += self.attributes() + (f' placeholder="{self.word()}"' if self.random.random() < 0.3 else "")
        if kind == "select":
            return f"<select{extra}><option>{self.word()}<option selected>{self.word()}</select>"
        if kind == "textarea":
            return f"<textarea{extra}>{self.word()}</textarea>"
        value = f' value="{7 if kind in ("number", "range") else self.word()}"' if self.random.random() < 0.5 else ""
        return f'<input type="{kind}"{value}{extra}>'

    def control(self):
        opening, closing = self.random.choice([("button", "button"), ('a href="#"', "a")])
        return (
            self.field() if self.random.random() < 0.3 else f"<{opening}{self.attributes()}>{self.phrase()}</{closing}>"
        )

    def new_id(self):
        self.ids += 1
        return f"e{self.ids}"

    def labelled(self):
        if self.random.random() < 0.5:
            return f"<label{self.attributes()}>{self.phrase()} {self.field()} {self.word()}</label>"
        name = self.new_id()
        return f'<label for="{name}"{self.attributes()}>{self.phrase()}</label>' + self.field(f' id="{name}"')

    def referred(self):
        names = [self.new_id() for _ in range(self.random.randint(1, 2))]
        sources = "".join(f'<span id="{name}"{self.attributes()}>{self.phrase()}</span>' for name in names)
        return f'{sources}<button aria-labelledby="{" ".join(names)}">{self.phrase()}</button>'

    def structure(self):
        one, other = self.phrase(), self.control()
        return self.random.choice(
            [
                f"<ul><li>{one}<li>{other}</ul>",
                f"<fieldset><legend>{one}</legend>{other}</fieldset>",
                f"<table><caption>{self.word()}</caption><tr><th>a<th>b<tr><td>{one}<td>{other}</table>",
                f"<details open><summary>{one}</summary>{other}</details>",
            ]
        )
