"""The language server, on pygls."""

from __future__ import annotations

from importlib import metadata
from pathlib import Path

from lsprotocol import types
from pygls.lsp.server import LanguageServer
from pygls.uris import to_fs_path

from pytest_aite.config import AiteConfig, ConfigError, find_root, load_config
from pytest_aite.language.errors import ScriptError, Span
from pytest_aite.language.parser import parse_leniently
from pytest_aite.language.source import split_lines
from pytest_aite.language.statements import keyword_of
from pytest_aite.language.tree import Statement, Step, Test
from pytest_aite.support.system.host import relative_path
from pytest_aite.tools.lint import hints
from pytest_aite.tools.lint.formatting import FormatError, formatted
from pytest_aite.tools.lint.linting import Remark, lint

_Change = types.DidOpenTextDocumentParams | types.DidChangeTextDocumentParams | types.DidSaveTextDocumentParams
server = LanguageServer("aite", metadata.version("pytest-aite"), types.TextDocumentSyncKind.Full)


def _path_of(uri: str) -> Path:
    return Path(to_fs_path(uri) or Path.cwd() / "untitled.aite")


class _OpenDocument:
    """An open script in its project. The config is read each time, since it may have been edited."""

    def __init__(self, uri: str) -> None:
        self.text, self.root = server.workspace.get_text_document(uri).source, find_root(_path_of(uri).parent)
        self.file, self.lines = relative_path(_path_of(uri), self.root), split_lines(self.text)
        self.data = self.text.encode(errors="replace")
        self.config, self.config_error = AiteConfig(), ""
        try:
            self.config = load_config(self.root)
        except ConfigError as error:
            self.config_error = str(error)

    def position(self, line: int, column: int) -> types.Position:
        text = self.lines[line - 1] if line <= len(self.lines) else ""
        return types.Position(line - 1, server.workspace.position_codec.client_num_units(text[:column]))

    def range(self, span: Span) -> types.Range:
        return types.Range(self.position(span.line, span.start), self.position(span.line, span.end))

    def place(self, position: types.Position) -> hints.CursorPlace:
        text = self.lines[position.line] if position.line < len(self.lines) else ""
        units, column = server.workspace.position_codec.client_num_units, 0
        left = position.character
        while column < len(text) and left > 0:
            left, column = left - units(text[column]), column + 1
        script = parse_leniently(self.data, self.file)[0]
        return hints.CursorPlace(self.root, self.config, script, position.line + 1, text, column)

    def diagnostics(self) -> list[types.Diagnostic]:
        documents = server.workspace.text_documents.values()
        unsaved = {
            relative_path(_path_of(one.uri), self.root): one.source.encode(errors="replace") for one in documents
        }
        remarks = lint(self.root, self.config, self.file, unsaved)
        if self.config_error:
            remarks.insert(0, Remark(self.file, Span(1, 0, 0), "E", self.config_error, "fix the config"))
        return list(map(self._diagnostic, remarks))

    def _diagnostic(self, remark: Remark) -> types.Diagnostic:
        severity = types.DiagnosticSeverity.Error if remark.is_error else types.DiagnosticSeverity.Warning
        span, message = remark.span, f"{remark.message}: {remark.hint}"
        if remark.file != self.file:
            name = Path(remark.file).name
            naming = (at for at, line in enumerate(self.lines, 1) if keyword_of(line) == "run" and name in line)
            span, message = Span(line := next(naming, 1), 0, len(self.lines[line - 1])), str(remark)
        return types.Diagnostic(self.range(span), message, severity, remark.code, source="aite")

    def symbol(self, block: Test | Step) -> types.DocumentSymbol:
        inner = [self.symbol(step) for step in block.steps] if isinstance(block, Test) else []
        own: tuple[Statement, ...] = block.headers if isinstance(block, Test) else block.commands
        head = self.range(block.head.span)
        end = inner[-1].range.end if inner else self.range((block.head, *own)[-1].span).end
        name = block.name if block.head.values else block.head.keyword
        kind = types.SymbolKind.Class if isinstance(block, Test) else types.SymbolKind.Method
        return types.DocumentSymbol(name, kind, types.Range(head.start, end), head, block.head.keyword, children=inner)


@server.feature(types.TEXT_DOCUMENT_DID_OPEN)
@server.feature(types.TEXT_DOCUMENT_DID_CHANGE)
@server.feature(types.TEXT_DOCUMENT_DID_SAVE)
def judge(params: _Change | None) -> None:
    """All that are open, since one may run another."""
    for uri, document in list(server.workspace.text_documents.items()):
        found = types.PublishDiagnosticsParams(document.uri, _OpenDocument(uri).diagnostics(), document.version)
        server.text_document_publish_diagnostics(found)


@server.feature(types.TEXT_DOCUMENT_DID_CLOSE)
def forget(params: types.DidCloseTextDocumentParams) -> None:
    server.text_document_publish_diagnostics(types.PublishDiagnosticsParams(params.text_document.uri, []))
    judge(None)


@server.feature(types.TEXT_DOCUMENT_COMPLETION, types.CompletionOptions(trigger_characters=[":", "{", '"']))
def complete(params: types.CompletionParams) -> list[types.CompletionItem]:
    document = _OpenDocument(params.text_document.uri)
    place = document.place(params.position)
    start, offers = hints.offers_at(place)
    typed = document.range(Span(place.line, start, place.column))
    return [
        types.CompletionItem(
            one.text,
            kind=types.CompletionItemKind[one.kind.capitalize()],
            detail=one.detail or None,
            text_edit=types.TextEdit(typed, one.text),
        )
        for one in offers
    ]


@server.feature(types.TEXT_DOCUMENT_HOVER)
def hover(params: types.HoverParams) -> types.Hover | None:
    text = hints.help_at(_OpenDocument(params.text_document.uri).place(params.position))
    return types.Hover(types.MarkupContent(types.MarkupKind.Markdown, text)) if text else None


@server.feature(types.TEXT_DOCUMENT_DEFINITION)
def define(params: types.DefinitionParams) -> types.Location | None:
    path, top = (
        hints.definition_at(_OpenDocument(params.text_document.uri).place(params.position)),
        types.Position(0, 0),
    )
    return types.Location(path.as_uri(), types.Range(top, top)) if path else None


@server.feature(types.TEXT_DOCUMENT_DOCUMENT_SYMBOL)
def outline(params: types.DocumentSymbolParams) -> list[types.DocumentSymbol]:
    document = _OpenDocument(params.text_document.uri)
    script = parse_leniently(document.data, document.file)[0]
    return [*map(document.symbol, script.steps), *map(document.symbol, script.tests)]


@server.feature(types.TEXT_DOCUMENT_FORMATTING)
def format_whole(params: types.DocumentFormattingParams) -> list[types.TextEdit]:
    """A script with an error is left as it is."""
    document = _OpenDocument(params.text_document.uri)
    try:
        text = formatted(document.data, document.file).decode()
    except (ScriptError, FormatError):
        return []
    whole = types.Range(types.Position(0, 0), document.position(len(document.lines), len(document.lines[-1])))
    return [types.TextEdit(whole, text)] * (text != document.text)
