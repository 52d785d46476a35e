"""A `perdure` command in a real pseudo-terminal, and the screen that a person would see."""

import contextlib

import pexpect
import pyte
import pytest

from perdure_cli.service.children import command
from tests.harness.service import eventually

ESC, UP, TAB, CTRL_D = "\x1b", "\x1b[A", "\t", "\x04"


def _line(row):
    return "".join(row[column].data for column in range(max(row, default=-1) + 1)).rstrip()


class Screen(pyte.Screen):
    """Keeps what scrolls off the top. `pyte.HistoryScreen` does too, many times more slowly."""

    def __init__(self):
        super().__init__(100, 30)
        self.scrolled = []

    def index(self):
        if self.cursor.y == self.lines - 1:
            self.scrolled.append(_line(self.buffer[0]))
        super().index()


class Terminal:
    def __init__(self, service, folder, *arguments):
        self.screen, self.raw = Screen(), b""
        self._stream = pyte.ByteStream(self.screen)
        program, *rest = map(str, command(*arguments))
        env = service.env | {"TERM": "xterm-256color"}
        for name in ("COLUMNS", "LINES"):
            env.pop(name, None)
        self.process = pexpect.spawn(program, rest, cwd=folder, env=env, dimensions=(30, 100))
        self.process.delaybeforesend = None

    def __enter__(self):
        return self

    def __exit__(self, *_):
        self.process.close(force=True)

    @property
    def text(self):
        """The scrollback, then the screen."""
        with contextlib.suppress(pexpect.TIMEOUT, pexpect.EOF):
            while data := self.process.read_nonblocking(65_536, timeout=0):
                self.raw += data
                self._stream.feed(data)
        rows = (self.screen.buffer[number] for number in range(self.screen.lines))
        return "\n".join([*self.screen.scrolled, *map(_line, rows)]).rstrip()

    def shows(self, *texts):
        def all_there():
            alive, shown = self.process.isalive(), self.text
            if not (alive or all(text in shown for text in texts)):
                pytest.fail(f"it ended, showing:\n{shown}")
            assert all(text in shown for text in texts), f"{texts} are not all in:\n{shown}"
            return shown

        return eventually(all_there)

    def press(self, keys):
        self.process.send(keys)

    def enter(self, line):
        self.press(f"{line}\r")

    def ask(self, line, answer):
        """Returns once the turn is over."""
        self.enter(line)
        eventually(lambda: "\nsent: " not in self.shows(answer, "your turn"))

    def resize(self, rows, columns):
        self.shows()
        self.screen.resize(rows, columns)
        self.process.setwinsize(rows, columns)

    def exit_code(self):
        eventually(lambda: self.text is not None and not self.process.isalive())
        return self.process.exitstatus
