"""`aite mcp`."""

from __future__ import annotations

import contextlib
import importlib.util
from typing import Annotated

import typer

from pytest_aite.cli.arguments import AppBaseUrl, AppOption, Chrome
from pytest_aite.support.arguments import split_options
from pytest_aite.support.errors import UserError

commands = typer.Typer()


@commands.command()
def mcp(
    app: AppOption = None,
    base_url: AppBaseUrl = None,
    profile: Annotated[str | None, typer.Option(help="The live browser's profile. Default: the app's.")] = None,
    chrome: Chrome = None,
    options: Annotated[str, typer.Option("--pytest", metavar="OPTIONS", help="Further options for pytest.")] = "",
) -> None:
    """Serve a coding agent over standard input and output, by the Model Context Protocol.

    Example: aite mcp --base-url http://localhost:8000
    """
    from pytest_aite.tools.author.project import open_project

    with open_project(app, chrome, base_url) as shop, contextlib.suppress(KeyboardInterrupt):
        if not importlib.util.find_spec("mcp"):
            raise UserError('this needs the MCP SDK: pip install "mcp>=2.4,<3", or pytest-aite with its extra [mcp]')
        from pytest_aite.tools.mcp.live_browser import LiveBrowser
        from pytest_aite.tools.mcp.server import Tools

        given = {"--aite-base-url": shop.given_url, "--aite-chrome": chrome}
        for_pytest = [*(f"{name}={value}" for name, value in given.items() if value), *split_options(options)]
        live_browser = LiveBrowser(shop.root, shop.config, shop.launch, shop.base_url, shop.profile_or(profile))
        Tools(shop.root, shop.config, live_browser, for_pytest).serve()
