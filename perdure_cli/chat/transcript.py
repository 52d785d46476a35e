"""A conversation's journal as its person reads it: on the screen, or in a file."""

from collections.abc import Iterator

from rich.console import RenderableType

from perdure.journal import entries as e
from perdure.journal import messages as m
from perdure.journal.brief import in_brief
from perdure.models.conversation import Call, Prose
from perdure.text import head_and_tail, shorten
from perdure_cli.approvals import describe
from perdure_cli.chat.rendering import markdown, plain
from perdure_cli.progress import Narrator

LINES_OF_A_MESSAGE = 12
LINES_OF_A_RESULT = 4
HINTS = {
    "budget": "/budget USD raises it.",
    "provider": "/continue tries again, and /model changes the model.",
    "stuck": "Tell it what to try.",
}


class Teller:
    """What is not particular to a conversation is told as `perdure watch` tells it."""

    def __init__(self) -> None:
        self._narrator = Narrator()
        self._act: e.Act | None = None

    def tell(self, entry: e.Entry) -> Iterator[RenderableType]:
        match entry:
            case e.Input():
                yield from _heard(entry.message)
            case e.Decide():
                yield from _decided(entry)
            case e.Act():
                self._act = entry
            case e.Judge() if self._act:
                said = entry.note if entry.verdict == "lied" else self._act.text
                style = "dim" if entry.verdict in ("landed", "unchecked") else "yellow"
                yield from (plain(f"    {line}", style) for line in _last_lines(said))
            case e.Request():
                yield plain(f"\n{describe(entry.ask)}", "yellow")
            case e.Met():
                yield plain(f"The goal is {entry.outcome}.", "green" if entry.outcome == "verified" else "yellow")
            case e.Standing() if entry.reason in HINTS and entry.status == "blocked":
                yield plain(f"Blocked: {entry.detail}\n{HINTS[entry.reason]}", "red")
            case e.Standing(status="queued"):
                return  # The status line says so.
            case e.Standing() if entry.status in ("failed", "cancelled"):
                yield plain(f"{entry.status.capitalize()}: {entry.detail}", "red")
            case _:
                yield from (plain(line, style) for style, line in self._narrator.lines(entry))


def _heard(message: m.Message) -> Iterator[RenderableType]:
    match message:
        case m.Say() | m.Steer():
            lines = head_and_tail(message.text, 3000).splitlines()
            more = [f"… {len(message.text.splitlines()):,} lines"] if len(lines) > LINES_OF_A_MESSAGE else []
            images = ["[image]" for _ in message.images] if isinstance(message, m.Say) else []
            yield plain("\n> " + "\n  ".join([*lines[:LINES_OF_A_MESSAGE], *more, *images]), "bold")
        case m.Aim():
            checks = [f"Check: {getattr(check, 'command', check.kind)}" for check in message.checks]
            lines = [f"Goal: {message.goal}", *checks] if message.goal else checks or ["There is no goal now."]
            yield plain("\n" + "\n".join(lines), "bold")
        case m.Interrupt():
            yield plain("Interrupted.", "yellow")
        case m.Ruled():
            yield plain(": ".join(filter(None, (message.ruling.status.capitalize(), message.ruling.answer))), "bold")
        case m.Remodel():
            yield plain(f"The model is now {message.model}.", "dim")


def _decided(entry: e.Decide) -> Iterator[RenderableType]:
    for part in entry.parts:
        if isinstance(part, Prose):
            yield from (plain(""), markdown(part.text))
        elif isinstance(part, Call):
            yield plain(f"  {in_brief(part, 200)}", "cyan")
    if entry.stop in ("cut_off", "malformed"):
        yield plain(f"The reply was {entry.stop.replace('_', ' ')}.", "yellow")


def _last_lines(text: str) -> list[str]:
    lines = text.strip().splitlines()
    skipped = [f"… {len(lines) - LINES_OF_A_RESULT:,} lines"] if len(lines) > LINES_OF_A_RESULT else []
    return [*skipped, *(shorten(line, 160) for line in lines[-LINES_OF_A_RESULT:])]


def exported(entry: e.Entry) -> Iterator[str]:
    """Paragraphs of Markdown."""
    match entry:
        case e.Input(message=m.Say(text=text) | m.Steer(text=text)):
            yield f"## You\n\n{text}\n\n## Agent"
        case e.Input(message=m.Aim(goal=str(goal))):
            yield f"## Goal\n\n{goal}\n\n## Agent"
        case e.Decide():
            yield from (part.text for part in entry.parts if isinstance(part, Prose))
            yield from (f"    {in_brief(part, 200)}" for part in entry.parts if isinstance(part, Call))
        case e.Act():
            yield "\n".join(f"    {line}" for line in head_and_tail(entry.text, 2000).splitlines())
        case e.Met():
            yield f"*The goal is {entry.outcome}.*"
        case e.Rewind() if not entry.rewound.trouble:
            yield f"*Rewound to cycle {entry.rewound.to}.*"
