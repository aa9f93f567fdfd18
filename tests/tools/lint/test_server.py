"""`aite lsp`, through pygls's client."""

import asyncio

import pytest
from lsprotocol import types
from pygls.lsp.client import LanguageClient

from tests.helpers.project import AITE

SCRIPT = """test "Tea"
  step "Order"
    set cup "big"
    run "parts/pour.aite"
    call is-hot
    verify role:status text:"🍵 ${cup}"
  cleanup "Wash"
    reload
"""


class Editor:
    def __init__(self, project):
        self.client, self.published = LanguageClient("editor", "1"), asyncio.Queue()
        self.client.feature(types.TEXT_DOCUMENT_PUBLISH_DIAGNOSTICS)(lambda params: self.published.put_nowait(params))
        self.client.feature(types.WINDOW_SHOW_MESSAGE)(lambda params: self.published.put_nowait(params))
        self.project, self.version = project, 0
        self.document = types.TextDocumentIdentifier((project.folder / "my tea.aite").as_uri())

    async def type(self, text):
        self.version += 1
        if self.version == 1:
            item = types.TextDocumentItem(self.document.uri, "aite", 1, text)
            self.client.text_document_did_open(types.DidOpenTextDocumentParams(item))
        else:
            document = types.VersionedTextDocumentIdentifier(self.version, self.document.uri)
            change = types.TextDocumentContentChangeWholeDocument(text)
            self.client.text_document_did_change(types.DidChangeTextDocumentParams(document, [change]))
        published = await self.published.get()
        assert isinstance(published, types.PublishDiagnosticsParams), published
        return list(published.diagnostics)

    async def offers(self, line):
        await self.type(f"{SCRIPT}{line}")
        place = types.CompletionParams(self.document, types.Position(8, len(line)))
        items = await self.client.text_document_completion_async(place)
        return {line[: one.text_edit.range.start.character] + one.text_edit.new_text for one in items}


def edit(project, work):
    async def session():
        editor = Editor(project)
        await editor.client.start_io(*AITE, "lsp", "--stdio", env=project.env)
        try:
            async with asyncio.timeout(120):
                await editor.client.initialize_async(types.InitializeParams(types.ClientCapabilities()))
                await work(editor, editor.client)
        finally:
            await editor.client.shutdown_async(None)
            editor.client.exit(None)
            await editor.client.stop()

    project.write("aite.config.json", '{"profiles": {"ann": {}}}')
    project.write("parts/pour.aite", 'step "Pour"\nreload\n')
    project.write("scripts/checks/is-hot.py", "")
    asyncio.run(session())


def test_errors_come_as_one_types_and_go_when_mended(project):
    async def work(editor, client):
        assert await editor.type(SCRIPT) == []
        (error,) = await editor.type(SCRIPT.replace('${cup}"', '${cup}" timeout:soon'))
        # The cup is two units of UTF-16.
        assert (error.code, error.range.start.line, error.range.start.character) == ("E003", 5, 48)
        (warning,) = await editor.type(SCRIPT.replace("reload", "sleep 1s"))
        assert (warning.code, warning.severity) == ("W001", types.DiagnosticSeverity.Warning)
        project.write("parts/pour.aite", 'step "Pour"\nrelod\n')
        (error,) = await editor.type(SCRIPT.replace('"Tea"', '"Tea"  # See pour.aite'))
        assert (error.range.start.line, error.message.partition(" ")[0]) == (3, "parts/pour.aite:2:1:")

    edit(project, work)


def test_completion_goes_by_the_place_in_the_line(project):
    async def work(editor, client):
        for typed, whole in [
            ("  ver", "  verifyNot"),
            ("click ro", "click role:"),
            ("click role:bu", "click role:button"),
            ('click name:"a b" op', 'click name:"a b" optional'),
            ("reload on:", "reload on:ann"),
            ("call ", "call is-hot"),
            ('run "p', 'run "parts/pour.aite'),
            ('run "../project/parts/', 'run "../project/parts/pour.aite'),
            ("verify healthy rule:pl", "verify healthy rule:plural"),
            ('type "a ${c', 'type "a ${cup'),
        ]:
            assert whole in await editor.offers(typed)
        assert [await editor.offers(typed) for typed in ("# cli", 'type "cli')] == [set(), set()]

    edit(project, work)


@pytest.mark.no_browser
def test_hover_outline_go_to_and_formatting(project):
    async def work(editor, client):
        def at(line):
            return editor.document, types.Position(line, 6)

        await editor.type(SCRIPT)
        told = (await client.text_document_hover_async(types.HoverParams(*at(5)))).contents.value
        assert ("T's text equals" in told, "Passes as soon as" in told, "download" in told) == (True, True, False)
        places = [await client.text_document_definition_async(types.DefinitionParams(*at(line))) for line in (3, 4, 5)]
        files = [(project.folder / file).as_uri() for file in ("parts/pour.aite", "scripts/checks/is-hot.py")]
        assert [place and place.uri for place in places] == [*files, None]
        (test,) = await client.text_document_document_symbol_async(types.DocumentSymbolParams(editor.document))
        assert [(one.name, one.range.end.line) for one in (test, *test.children)] == [
            ("Tea", 7),
            ("Order", 5),
            ("Wash", 7),
        ]
        asked = types.DocumentFormattingParams(editor.document, types.FormattingOptions(2, True))
        (change,) = await client.text_document_formatting_async(asked)
        assert (change.range.end.line, change.new_text) == (
            8,
            SCRIPT.replace("  step", "\n  step").replace("  clean", "\n  clean"),
        )
        await editor.type("step\nclik\nset\ntest")
        assert not await client.text_document_formatting_async(asked)
        assert len(await client.text_document_document_symbol_async(types.DocumentSymbolParams(editor.document))) == 2

    edit(project, work)
