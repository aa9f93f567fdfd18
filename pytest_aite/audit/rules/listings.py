"""Lists, their counts and their prices."""

from __future__ import annotations

import itertools
import re
from collections import Counter
from collections.abc import Iterator
from decimal import Decimal

from pytest_aite.audit import purposes
from pytest_aite.audit.amounts import AMOUNT, CURRENCY, amounts_in
from pytest_aite.audit.facts import Item, Listing, PageSnapshot
from pytest_aite.audit.rule import Fault, rule
from pytest_aite.audit.rules.controls import fault_at
from pytest_aite.audit.visit import Visit
from pytest_aite.support.urls import parts_of

_NOUNS = (
    "results|items|products|matches|entries|records|rows|articles|comments|reviews|users|files|orders|messages|posts"
)
_CLAIM = re.compile(
    r"(?:(?:showing|displaying) (?:all )?(?:(\d{1,6}) ?(?:[-–]|to) ?)?(\d{1,6})(?: of [\d,]+(?: \w+)?| \w+)"
    r"|(?:found )?(\d{1,6}) (?:results?|match(?:es)?|\w+(?= found)))(?: found)?(?: (?:for|in) .{1,60})?[.:]?",
    re.IGNORECASE,
)
_BEFORE_ORDINALS = "of page step level tier phase type grade class version day week year round part"
_NO_ORDINAL = "".join(f"(?<!{word} )" for word in _BEFORE_ORDINALS.split())
_ONE_OF_MANY = re.compile(rf"(?<![\w.,:/#-]){_NO_ORDINAL}1 (?:{_NOUNS})\b", re.IGNORECASE)
_COUNTED = re.compile(r".+ \((\d{1,6})\)")
_NO_PRICE_NEEDED = re.compile(
    r"\b(free|sold out|out of stock|on request|contact|coming soon|unavailable|quote|custom)\b", re.IGNORECASE
)
_NO_NUMBER = re.compile(rf"(?:{CURRENCY}) ?(?:NaN|undefined|null|None)\b|\b(?:NaN|undefined|null) ?(?:{CURRENCY})")
_CHARGES = "shipping|delivery|postage|tax|vat|fees?|tip"
_REBATES = "discount|coupon|voucher|savings?|promo|gift ?card|credit"
_SUMMARY = re.compile(rf"\b(total|sub-?total|{_CHARGES}|{_REBATES})\b", re.IGNORECASE)
_CENT = Decimal("0.011")


def _path(visit: Visit) -> str:
    return purposes.plain(parts_of(visit.page.url).path)


def _disagreeing(snapshot: PageSnapshot, count: int) -> Listing | None:
    """The longest list, if none has that many items."""
    lists = [one for one in snapshot.lists if one.is_named_so]
    if not lists or count in (sum(one.size for one in lists), *(one.size for one in snapshot.lists)):
        return None
    return max(lists, key=lambda one: one.size)


@rule("result-count", "medium", "A count of results disagrees with the list")
def result_count(visit: Visit) -> Iterator[Fault]:
    page = visit.page
    for line in page.lines:
        if line.is_in_control or line.is_code or not (claim := _CLAIM.fullmatch(line.text)):
            continue
        count = int(claim[3]) if claim[3] else int(claim[2]) - int(claim[1] or 1) + 1
        # "Nothing found" is often followed by suggestions.
        listing = _disagreeing(page, count) if count and not page.busy else None
        if listing and not (count > listing.size and not claim[1] and purposes.has_further_pages(page)):
            yield Fault(f'"{line.text}" stands by a list of {listing.size}', _path(visit), line.id)


@rule("filter-count", "medium", "A filter's count disagrees with its results", needs="steps")
def filter_count(visit: Visit) -> Iterator[Fault]:
    for step, control in visit.presses():
        peers = [one for one in step.before.controls if one.path == control.path and _COUNTED.fullmatch(one.name)]
        claim = _COUNTED.fullmatch(control.name)
        is_combined = any(one.is_checked and one.role == "checkbox" for one in peers)
        if not claim or len(peers) < 2 or is_combined or purposes.speaks_of_cart(control.name) or not step.before.rows:
            continue
        # A box may wait for a button, and a link may lead to another kind of page.
        waits = control.is_in_form and step.after.rows == step.before.rows
        is_same_page = any(
            one.name.rpartition(" (")[0] == control.name.rpartition(" (")[0] for one in step.after.controls
        )
        listing = _disagreeing(step.after, int(claim[1])) if is_same_page and not waits and int(claim[1]) else None
        if listing and not (int(claim[1]) > listing.size and purposes.has_further_pages(step.after)):
            yield fault_at(visit, step, f"gives a list of {listing.size}")


@rule("plural", "low", 'One thing is counted in the plural, as in "1 results"')
def plural(visit: Visit) -> Iterator[Fault]:
    for line in visit.page.lines:
        if not line.is_code and len(line.text) < 80 and (found := _ONE_OF_MANY.search(line.text)):
            yield Fault(f'The page says "{found[0]}"', found[0].lower(), line.id)


def _wares(visit: Visit) -> Iterator[list[Item]]:
    """Lists in which most items have a price."""
    for listing in visit.page.lists:
        items = [item for item in listing.items if not _SUMMARY.search(item.text)]
        if listing.is_named_so and 2 <= sum(bool(amounts_in(item.text)) for item in items) >= 0.6 * len(items):
            yield items


@rule("missing-price", "medium", "An item has no price where the others have one")
def missing_price(visit: Visit) -> Iterator[Fault]:
    broken = [line for line in visit.page.lines if not line.is_code and _NO_NUMBER.search(line.text)]
    yield from (Fault(f'A price reads "{line.text}"', _path(visit), line.id) for line in broken)
    for items in () if broken else _wares(visit):
        for item in items:
            if item.is_card and not amounts_in(item.text) and not _NO_PRICE_NEEDED.search(item.text):
                yield Fault(f'"{item.text}" has no price', _path(visit), item.id)


def has_broken_price(text: str) -> bool:
    return _NO_NUMBER.search(text) is not None


@rule("mixed-currencies", "low", "The prices in one list are in several currencies")
def mixed_currencies(visit: Visit) -> Iterator[Fault]:
    for items in _wares(visit):
        priced = [
            (item, frozenset(one.currency for one in amounts_in(item.text))) for item in items if amounts_in(item.text)
        ]
        if not frozenset.intersection(*(currencies for _, currencies in priced)):
            usual = Counter(currencies for _, currencies in priced).most_common(1)[0][0]
            odd, its = next(pair for pair in priced if pair[1] != usual)
            yield Fault(f'"{odd.text}" is in {min(its)}, among prices in {min(usual)}', _path(visit), odd.id)


@rule("uneven-grid", "low", "The cards in one row of a grid differ in size")
def uneven_grid(visit: Visit) -> Iterator[Fault]:
    for listing in visit.page.lists:
        if not listing.is_grid or listing.size < 3 or not all(item.is_card for item in listing.items):
            continue
        for row in (list(items) for _, items in itertools.groupby(listing.items, lambda item: item.top)):
            (width, height), alike = Counter((item.width, item.height) for item in row).most_common(1)[0]
            odd = [
                one for one in row if abs(one.width - width) > 0.2 * width or abs(one.height - height) > 0.2 * height
            ]
            # Where no two are alike, it is a layout of its own.
            if odd and alike > 1:
                size = f"{odd[0].width}×{odd[0].height}"
                yield Fault(f'"{odd[0].text}" is {size}, beside cards of {width}×{height}', _path(visit), odd[0].id)


def _stated(text: str, labels: str) -> list[Decimal]:
    pattern = rf"(?<![\w-])(?:{labels})(?: \w+)?(?: ?\([^)]{{0,30}}\))? ?:? ?[-−–]? ?({AMOUNT})"
    return [
        amounts_in(found[1])[0].value for found in re.finditer(pattern, text, re.IGNORECASE) if amounts_in(found[1])
    ]


def _sums(items: list[Item]) -> set[Decimal]:
    """Each way in which the rows can be read. A row's last price is for all its pieces, or for one."""
    rows = [(amounts_in(item.text), _pieces(item)) for item in items if amounts_in(item.text)]
    readings = [[prices[-1].value * (1 if len(prices) > 1 else pieces) for prices, pieces in rows]]
    readings += [[prices[-1].value for prices, _ in rows], [prices[-1].value * pieces for prices, pieces in rows]]
    return {sum(reading, Decimal()) for reading in readings}


def _pieces(item: Item) -> int:
    words = re.sub(AMOUNT, " ", item.text)
    said = re.search(
        r"(?:[×x] ?|qty:? |quantity:? )(\d{1,4})\b|\b(\d{1,4}) ?[×x](?!\w)|\s(\d{1,3})\s*$", words, re.IGNORECASE
    )
    return item.quantity if item.quantity is not None else int(next(filter(None, said.groups()))) if said else 1


@rule("cart-sum", "medium", "A cart's sums do not add up")
def cart_sum(visit: Visit) -> Iterator[Fault]:
    page = visit.page
    names = " ".join([page.title, page.url, *(one.text for one in page.headings), *(one.name for one in page.dialogs)])
    subtotals, totals = _stated(page.text, "sub-?total"), _stated(page.text, "total")
    if not (subtotals or totals) or not (
        purposes.speaks_of_cart(names) or re.search("checkout|order", names, re.IGNORECASE)
    ):
        return
    extras = [*_stated(page.text, _CHARGES), *(-one for one in _stated(page.text, _REBATES))][:8]
    # Tax may be included already.
    additions = {
        sum(some, Decimal()) for size in range(len(extras) + 1) for some in itertools.combinations(extras, size)
    }
    lists = [[item for item in one.items if not _SUMMARY.match(item.text)] for one in page.lists if one.is_named_so]
    sums = {one for items in lists if any(amounts_in(item.text) for item in items) for one in _sums(items)}
    due = {one + extra for one in subtotals[-1:] or sums for extra in additions}
    element = next((line.id for line in reversed(page.lines) if "total" in line.text.lower()), 0)
    if subtotals and sums and not any(abs(one - subtotals[-1]) < _CENT for one in sums):
        yield Fault(
            f"The subtotal is {subtotals[-1]}, and the rows come to {_nearest(sums, subtotals[-1])}",
            _path(visit),
            element,
        )
    elif totals and due and not any(abs(one - totals[-1]) < _CENT for one in due):
        parts = _nearest({one + sum(extras) for one in subtotals[-1:] or sums}, totals[-1])
        yield Fault(f"The total is {totals[-1]}, and its parts come to {parts}", _path(visit), element)
    for item in (item for items in lists for item in items if item.quantity and item.quantity > 1):
        prices = [one.value for one in amounts_in(item.text)]
        if len(prices) == 2 and prices[1] >= prices[0] and abs(prices[0] * _pieces(item) - prices[1]) >= _CENT:
            yield Fault(f"{item.quantity} × {prices[0]} is shown as {prices[1]}", _path(visit), item.id)


def _nearest(sums: set[Decimal], stated: Decimal) -> Decimal:
    return min(sorted(sums), key=lambda one: abs(one - stated))
