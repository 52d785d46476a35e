"""The one way onto the terminal. Whatever a text holds, only Perdure's own styles are control codes."""

import io

from markdown_it import MarkdownIt
from rich.console import Console, RenderableType
from rich.markdown import Markdown
from rich.text import Text

from perdure.text import printable

LONGEST_MARKDOWN = 100_000
"""Characters. A longer text is shown plain, which is quick."""

# Rich's own parser takes anything in angle brackets for HTML, and shows none of it.
_PARSER = MarkdownIt("commonmark", {"html": False}).enable(["strikethrough", "table"])


def markdown(text: str) -> RenderableType:
    if len(text) > LONGEST_MARKDOWN:
        return plain(text)
    made = Markdown("", hyperlinks=False, code_theme="ansi_dark")
    made.parsed = _PARSER.parse(printable(text))
    return made


def plain(text: str, style: str = "") -> Text:
    return Text(printable(text), style)


class Painter:
    def __init__(self) -> None:
        real = Console()
        colours = None if real.no_color else real.color_system
        self._console = Console(file=io.StringIO(), color_system=colours, force_terminal=True)  # type: ignore[arg-type]

    def lines(self, shown: RenderableType, width: int) -> list[str]:
        """Cleaned once more after rendering, since Markdown can spell a character as an entity."""
        console = self._console
        console.width = max(width, 10)
        lines = []
        for segments in console.render_lines(shown, pad=False):
            line = Text.assemble(*((printable(segment.text), segment.style or "") for segment in segments))
            line.rstrip()  # Padding would wrap when the window narrows.
            with console.capture() as captured:
                console.print(line, end="", soft_wrap=True)
            lines.append(captured.get())
        return lines
