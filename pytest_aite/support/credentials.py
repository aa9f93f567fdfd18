"""Takes what looks like a credential out of URLs, messages and responses."""

from __future__ import annotations

import html
import re
from urllib.parse import parse_qsl, unquote

HIDDEN = "[hidden]"
MAX_BODY = 600
_NAME_PARTS = """token secret passw passcode passphrase pwd credential signature session cookie csrf xsrf authoriz
    authenticat oauth (api|auth|sess|access|private|app).?key assertion saml"""
_NAME_WORDS = "key pass pin otp sig sid auth jwt nonce ticket verifier hmac cvv cvc"
_CREDENTIAL_NAME = re.compile(
    rf"{'|'.join(_NAME_PARTS.split())}|(?<![a-z])({'|'.join(_NAME_WORDS.split())})(?![a-z])", re.IGNORECASE
)
# What follows one of these in a path is the key to something, as in /reset/MQ/c5x9k2.
_BEFORE_TOKEN = re.compile(
    r"reset|confirm|verif|activat|invit|magic|unsubscribe|share|hook|log.?in|sign.?in|recover", re.IGNORECASE
)
_PATH = re.compile(r"(?:(?<=://)[^\s/?#\"'<>]*|(?<![\w/.:~-]))((?:/[\w.~%+=:@\[\]-]*)+)")
_SLUG = re.compile(r"([a-z]+|[A-Z][a-z]+|\d{1,9})([-_.]([A-Za-z][a-z]*|\d{1,9}))*|[a-z]*([A-Z][a-z]{2,})+")
_MIN_PATH_TOKEN = 20
_MIN_NAMED_PATH_TOKEN = 10
# These are a sign-in's one-time values when they are long, and a country or a status when they are short.
_TELLING_IF_LONG = ("code", "state")
_MIN_LONG = 8
_PARAMETER = re.compile(r"""(?<=[?&#;])([\w.%\[\]-]{1,100})=([^\s&#;"'<>]+)""")
_USER_INFO = re.compile(r"(?<=://)[^/\s@?#]+:[^/\s@?#]*(?=@)")
_JWT = re.compile(r"eyJ[\w-]{5,}(\.[\w-]*){1,4}")
_OPAQUE = re.compile(r"[A-Za-z0-9+_=%-]{24,}")
_UUID = re.compile(r"[0-9a-f]{8}(-[0-9a-f]{4}){3}-[0-9a-f]{12}", re.IGNORECASE)
_FIELD = re.compile(
    r"""(?<![\w-])([\w-]{1,60})(?=(\\?["']?\s{0,4}[:=]\s{0,4})("(?:\\.|[^"\\])*"?|'[^']*'?|\[[^\]]*\]?|[^\s,;&}]+))"""
)
_CARD_NUMBER = re.compile(r"(?<![\w.-])[3-6]\d{3}([ -]?\d){11,14}(?![\w.-])")
_SCHEME = re.compile(r"\b(Bearer|Basic) +[\w.~+/=-]{6,}")
_KEY_BLOCK = re.compile(r"-----BEGIN .*", re.DOTALL)
# Debugging pages go on to list the request's headers and body, and the server's settings.
_DUMP = re.compile(r"\b(Request information|COOKIES|META|Request headers)\b.*", re.DOTALL)


SENT_BODY = ":body"
"""Stands among a request's headers for its body."""
_MIN_CREDENTIAL = 6


def redact_urls(text: str) -> str:
    """Hides the passwords, and the token-like query values and path segments, of any URLs in the text."""
    text = _JWT.sub(HIDDEN, _USER_INFO.sub(HIDDEN, _PARAMETER.sub(_parameter, text)))
    return _PATH.sub(lambda found: found[0].removesuffix(found[1]) + without_path_tokens(found[1]), text)


def without_path_tokens(path: str, replacement: str = HIDDEN) -> str:
    segments, is_named = [], False
    for segment in path.split("/"):
        # A sentence may end in the URL.
        bare = segment.rstrip(".:")
        is_token = _is_path_token(unquote(bare), is_named=is_named)
        segments.append(replacement + segment[len(bare) :] if is_token else segment)
        is_named |= not is_token and bool(_BEFORE_TOKEN.search(segment) or is_credential_name(segment))
    return "/".join(segments)


def _is_path_token(segment: str, *, is_named: bool) -> bool:
    """Elsewhere than after a telling word, a UUID is a record's id, and a name with an ending is a file's."""
    if len(segment) < (_MIN_NAMED_PATH_TOKEN if is_named else _MIN_PATH_TOKEN) or _SLUG.fullmatch(segment):
        return False
    if is_named:
        return "[" not in segment and not re.search(r"\.[a-z]{2,5}$", segment)
    if _UUID.fullmatch(segment) or re.search(r"\.[a-z][a-z0-9]{1,4}$", segment):
        return False
    changes_case = len(re.findall(r"[a-z][A-Z]|[A-Z]{2}[a-z]", segment)) >= 4
    return changes_case or _is_random(re.sub(r"[.:~]", "-", segment))


def _parameter(found: re.Match[str]) -> str:
    name, value = found[1], found[2]
    if value.startswith("[secret]"):
        return found[0]
    is_long_code = name.lower() in _TELLING_IF_LONG and len(value) >= _MIN_LONG
    if is_credential_name(unquote(name)) or is_long_code or (_OPAQUE.fullmatch(value) and _is_random(unquote(value))):
        return f"{name}={HIDDEN}"
    # A value may be a whole URL, as in `?next=`.
    inner = unquote(value)
    has_inner = (inner != value or "?" in value) and redact_urls(inner) != inner
    return f"{name}={HIDDEN}" if has_inner else found[0]


def is_credential_name(name: str) -> bool:
    return bool(_CREDENTIAL_NAME.search(re.sub(r"(?<=[a-z])(?=[A-Z])", "_", name)))


def _is_random(word: str) -> bool:
    """Letters and digits take turns in it far more often than in a name, a slug or a date."""
    turns = len(re.findall(r"(?=[A-Za-z]\d|\d[A-Za-z])", word)) + len(
        re.findall(r"[a-z][A-Z]{2}|[A-Z][a-z][A-Z]", word)
    )
    return bool(_UUID.fullmatch(word)) or (turns >= 4 and bool(re.fullmatch(r"[\w+/=-]+", word)))


def redact_text(text: str) -> str:
    """Also hides named credentials and random words, which makes it too coarse for a page's own text."""
    text = _SCHEME.sub(rf"\1 {HIDDEN}", _KEY_BLOCK.sub(HIDDEN, _CARD_NUMBER.sub(HIDDEN, redact_urls(text))))
    pieces, done = [], 0
    for field in _FIELD.finditer(text):
        # A validation error may give back what was sent.
        if field.start() >= done and (is_credential_name(field[1]) or field[1] == "input") and field[3] != "[secret]":
            pieces += [text[done : field.start(3)], HIDDEN]
            done = field.end(3)
    text = "".join([*pieces, text[done:]])
    return _OPAQUE.sub(lambda word: HIDDEN if _is_random(word[0]) and not _UUID.fullmatch(word[0]) else word[0], text)


def redact_body(body: str) -> str:
    """The beginning of a failed response. Of a page, that is its words."""
    if body.lstrip().startswith("<"):
        body = re.sub(r"<(script|style)\b.*?(</\1>|$)", " ", body, flags=re.DOTALL | re.IGNORECASE)
        body = html.unescape(re.sub(r"<[^<>]*(>|$)", " ", body))
    text = " ".join(redact_text(_DUMP.sub("", body)).split())
    return text if len(text) <= MAX_BODY else f"{text[:MAX_BODY]}…"


def without_credentials(text: str, headers: list[dict[str, str]]) -> str:
    """An error page may quote the cookies, keys and data with which it was asked."""
    values = (value for one in headers for name, value in one.items() if is_credential_name(name))
    parts = {
        part
        for value in values
        for item in re.split(r"[;\s]+", value)
        for part in [item.partition("=")[2] if item.rstrip("=").count("=") else item]
    }
    for body in (one[SENT_BODY] for one in headers if SENT_BODY in one):
        in_json = re.findall(r'("[^"\\]*+(?:\\.[^"\\]*+)*"|\d+)(\s*:)?', body)
        parts |= {value for value, colon in in_json if not colon} | {value for _, value in parse_qsl(body)}
    for part in sorted((part.strip('"') for part in parts), key=len, reverse=True):
        if len(part) >= _MIN_CREDENTIAL and part not in ("Bearer", "HttpOnly", "Secure", "Strict"):
            text = text.replace(part, HIDDEN)
    return text
