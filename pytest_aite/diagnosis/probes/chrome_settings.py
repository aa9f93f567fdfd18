"""Where Chrome's arguments and the environment send a host's requests."""

from __future__ import annotations

import urllib.request
from fnmatch import fnmatch

from pytest_aite.support.urls import host_in, parts_of


def is_proxied(url: str, arguments: tuple[str, ...]) -> bool:
    switches = dict(argument.partition("=")[::2] for argument in arguments)
    if "--no-proxy-server" in switches or switches.get("--proxy-server") == "direct://":
        return False
    if switches.keys() & {"--proxy-server", "--proxy-pac-url", "--proxy-auto-detect"}:
        return True
    schemes = {parts_of(url).scheme.replace("ws", "http"), "all"}
    return bool(schemes & urllib.request.getproxies().keys()) and not urllib.request.proxy_bypass(host_in(url))


def mapped(host: str, port: int, arguments: tuple[str, ...]) -> tuple[str | None, int]:
    """The host and port after `--host-resolver-rules`. No host if those deny the name."""
    listed = dict(argument.partition("=")[::2] for argument in arguments).get("--host-resolver-rules", "")
    rules = [rule.lower().split() for rule in listed.split(",")]
    if any(len(rule) == 2 and rule[0] == "exclude" and fnmatch(host, rule[1]) for rule in rules):
        return host, port
    for rule in rules:
        if len(rule) == 3 and rule[0] == "map" and (fnmatch(host, rule[1]) or fnmatch(f"{host}:{port}", rule[1])):
            if rule[2][1:] == "notfound":
                return None, port
            to = parts_of(f"//{rule[2]}")
            return to.hostname, to.port or port
    return host, port
