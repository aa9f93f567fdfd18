"""From the URL in a script to the one that Chrome is given."""

from __future__ import annotations

import os
from pathlib import Path
from urllib.parse import quote, urljoin, urlsplit

from pytest_aite.engine.context.command_context import CommandContext
from pytest_aite.engine.context.failure import Failure
from pytest_aite.results import Reason
from pytest_aite.support.system.host import path_in_url
from pytest_aite.support.urls import host_of


def absolute(ctx: CommandContext, url: str) -> str:
    url = url.strip()
    try:
        scheme = urlsplit(url).scheme
        joined = url if scheme else urljoin(_base(ctx, url), url)
        is_web = host_of(joined) is not None and urlsplit(joined).port != 0
    except ValueError:
        scheme, is_web = "", False
    if scheme == "file":
        return _served(ctx, url)
    if is_web or (ctx.session.context and ctx.context.hosts.is_app_page(url)):
        return joined
    if url == "about:blank":
        return url
    message = f"{url} is not a URL: write http://…, https://…, /a/path or file:NAME.html"
    raise Failure(Reason.NAVIGATION, message, is_of_script=True)


def _base(ctx: CommandContext, url: str) -> str:
    if base := ctx.options.base_url:
        parts = urlsplit(base)
        is_folder = parts.path.endswith("/") or "." in parts.path.rpartition("/")[2]
        return base if is_folder or url.startswith(("?", "#")) else parts._replace(path=f"{parts.path}/").geturl()
    if ctx.session.context and host_of(ctx.page.url):
        return ctx.page.url
    raise Failure(
        Reason.PRE_STATE,
        f"{url} is relative, and there is no base URL: give --aite-base-url, or base_url in the config",
    )


def _served(ctx: CommandContext, url: str) -> str:
    parts = urlsplit(url.replace("\\", "/"))
    folder = Path(os.path.normpath(ctx.command.folder))
    path = Path(os.path.normpath(folder / path_in_url(parts.path)))
    if not path.exists():
        raise Failure(Reason.NAVIGATION, f"there is no file {path}", is_of_script=True)
    root = folder if path.is_relative_to(folder) else path.parent
    served = f"{ctx.options.worker.pool.files.origin_of(root)}/{quote(path.relative_to(root).as_posix())}"
    return served + (f"?{parts.query}" if parts.query else "") + (f"#{parts.fragment}" if parts.fragment else "")
