"""The foot of the terminal, where a person types. All that is finished goes above it, into the normal scrollback."""

import asyncio
import re
from collections.abc import Callable, Iterator, Mapping
from pathlib import Path
from typing import NamedTuple

from prompt_toolkit import PromptSession
from prompt_toolkit.application import in_terminal
from prompt_toolkit.completion import CompleteEvent, Completer, Completion
from prompt_toolkit.document import Document
from prompt_toolkit.filters import is_searching
from prompt_toolkit.formatted_text import ANSI
from prompt_toolkit.history import FileHistory
from prompt_toolkit.key_binding import KeyBindings, KeyPressEvent
from prompt_toolkit.keys import Keys
from prompt_toolkit.output.vt100 import Vt100_Output
from prompt_toolkit.renderer import CPR_Support
from rich.console import RenderableType

from perdure.text import clean, printable
from perdure_cli.chat.rendering import Painter

PASTE_LINES = 10
PASTE_CHARS = 1000
LONGEST_REMEMBERED = 20_000
_PASTE = re.compile(r"\[paste \d+: [\d,]+ (?:lines|characters)\]")


class Line(NamedTuple):
    text: str
    typed: str
    """With its large pastes still collapsed."""


class _Slashes(Completer):
    def __init__(self, menu: Callable[[], Mapping[str, str]]) -> None:
        self._menu = menu

    def get_completions(self, document: Document, complete_event: CompleteEvent) -> Iterator[Completion]:
        if re.fullmatch(r"/[\w-]*", start := document.text_before_cursor.lower()):
            for name, what in self._menu().items():
                if f"/{name}".startswith(start):
                    yield Completion(f"/{name} ", -len(start), f"/{name}", printable(what))


class Editor:
    def __init__(
        self,
        history: Path,
        above: Callable[[int, int], list[str]],
        menu: Callable[[], Mapping[str, str]],
        interrupt: Callable[[], bool],
    ) -> None:
        """`above` gives the lines over the prompt, for a width and a height. `interrupt` says if there was work."""
        self.painter = Painter()
        self.lines: asyncio.Queue[Line] = asyncio.Queue()
        self._above, self._interrupt = above, interrupt
        self._pastes: dict[str, str] = {}
        self._unprinted: list[RenderableType] = []
        self._printing: asyncio.Task[None] | None = None
        history.parent.mkdir(mode=0o700, parents=True, exist_ok=True)
        history.touch(mode=0o600)
        self._prompt: PromptSession[None] = PromptSession(
            self._message,
            multiline=True,
            history=FileHistory(history),
            completer=_Slashes(menu),
            key_bindings=self._keys(),
            prompt_continuation="  ",
            reserve_space_for_menu=0,
            erase_when_done=True,
            refresh_interval=0.5,
        )
        self._app = self._prompt.app
        if isinstance(self._app.output, Vt100_Output):
            # Or every print would wait for the terminal to say where its cursor is.
            self._app.output.enable_cpr = False
            self._app.renderer.cpr_support = CPR_Support.NOT_SUPPORTED
        self._app.min_redraw_interval = 0.05
        self._app.ttimeoutlen, self._app.timeoutlen = 0.05, 0.2  # How long Esc waits to be part of another key.
        self._prompt.default_buffer.on_completions_changed += self._make_room

    async def run(self) -> None:
        """Until the person leaves."""
        try:
            await self._prompt.prompt_async(handle_sigint=False)
        except (EOFError, KeyboardInterrupt):
            return

    def leave(self) -> None:
        if self._app.is_running and not self._app.is_done:
            self._app.exit()

    def redraw(self) -> None:
        self._app.invalidate()

    def give_back(self, line: Line) -> None:
        """What could not be sent is not lost."""
        if not self._prompt.default_buffer.text:
            self._prompt.default_buffer.document = Document(line.typed)

    def show(self, *shown: RenderableType) -> None:
        self._unprinted += shown
        if shown and not (self._printing and not self._printing.done()):
            self._printing = asyncio.create_task(self._print())

    async def flush(self) -> None:
        if self._printing:
            await self._printing

    async def _print(self) -> None:
        while self._unprinted:
            async with in_terminal():
                batch, self._unprinted, width = self._unprinted, [], self._app.output.get_size().columns
                lines = [line for shown in batch for line in self.painter.lines(shown, width)]
                print("\n".join(lines), flush=True)

    def _message(self) -> ANSI:
        size = self._app.output.get_size()
        return ANSI("\n".join([*self._above(size.columns - 1, size.rows), "\x1b[1m> \x1b[0m"]))

    def _make_room(self, _: object) -> None:
        self._prompt.reserve_space_for_menu = 8 if self._prompt.default_buffer.text.startswith("/") else 0

    def _keys(self) -> KeyBindings:
        keys = KeyBindings()
        keys.add("enter", filter=~is_searching)(self._send)
        keys.add("escape", "enter")(lambda event: event.current_buffer.insert_text("\n"))
        keys.add("escape", filter=~is_searching)(self._escape)
        keys.add("c-c", filter=~is_searching)(self._break)
        keys.add("tab")(self._complete)
        keys.add(Keys.BracketedPaste)(self._paste)
        return keys

    def _send(self, event: KeyPressEvent) -> None:
        buffer = event.current_buffer
        if buffer.document.text_before_cursor.endswith("\\"):
            buffer.delete_before_cursor()
            buffer.insert_text("\n")
        elif typed := buffer.text.strip():
            text = clean(_PASTE.sub(lambda mark: self._pastes.get(mark[0], mark[0]), typed))
            if len(text) <= LONGEST_REMEMBERED:
                buffer.history.append_string(text)
            buffer.reset()
            self._prompt.reserve_space_for_menu = 0
            self.lines.put_nowait(Line(text, typed))

    def _complete(self, event: KeyPressEvent) -> None:
        buffer = event.current_buffer
        found = list(buffer.completer.get_completions(buffer.document, CompleteEvent()))
        if len(found) == 1:
            buffer.apply_completion(found[0])
        else:
            buffer.complete_next()

    def _escape(self, event: KeyPressEvent) -> None:
        if event.current_buffer.complete_state:
            event.current_buffer.cancel_completion()
        else:
            self._interrupt()

    def _break(self, event: KeyPressEvent) -> None:
        if event.current_buffer.text:
            event.current_buffer.reset()
        elif not self._interrupt():
            self.leave()

    def _paste(self, event: KeyPressEvent) -> None:
        text = event.data.replace("\r\n", "\n").replace("\r", "\n")
        lines = len(text.splitlines())
        if lines > PASTE_LINES or len(text) > PASTE_CHARS:
            size = f"{lines:,} lines" if lines > PASTE_LINES else f"{len(text):,} characters"
            mark = f"[paste {len(self._pastes) + 1}: {size}]"
            self._pastes[mark], text = text, mark
        event.current_buffer.insert_text(text)
