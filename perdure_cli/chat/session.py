"""An interactive chat: one task reads the person, one follows the journal, and one keeps the status true."""

import asyncio
import re
from collections.abc import Coroutine
from contextlib import suppress
from difflib import get_close_matches
from typing import Any

from rich.console import Group

from perdure.errors import Invalid, PerdureError, Unavailable
from perdure.journal import entries as e
from perdure.journal import messages as m
from perdure.learning.skill_files import IN_WORKSPACE, found_in
from perdure.schema.deltas import Delta
from perdure.settings import load_settings
from perdure.text import shorten
from perdure_cli.chat import templates
from perdure_cli.chat.commands import COMMANDS, about
from perdure_cli.chat.conversation import Conversation
from perdure_cli.chat.editor import Editor, Line
from perdure_cli.chat.live_area import Draft, status
from perdure_cli.chat.rendering import plain
from perdure_cli.chat.transcript import Teller
from perdure_cli.common import remark
from perdure_cli.progress import BACKLOG
from perdure_cli.summary import ways_on

LOOK_SECONDS = 2
GATHER_SECONDS = 0.1
LAST_WORDS_SECONDS = 5
SENT_SHOWN = 3
_SLASH = re.compile(r"/([\w-]+)(?:\s+(.*))?", re.DOTALL)


class Session:
    def __init__(self, conversation: Conversation) -> None:
        self.conversation, self.client = conversation, conversation.client
        self.seen: dict[str, int] = {}
        """By job, the last entry that was shown."""
        self.turn_starts: list[int] = []
        """For each of the person's messages, the cycle that it followed."""
        self._between_turns, self._cycles = True, 0
        self._home = load_settings().home
        self.editor = Editor(self._home / "chat-history", self._above, self.menu, self._interrupt)
        self._draft, self._teller = Draft(), Teller()
        self._asked: e.Request | None = None
        self._unread: list[str] = []
        """Messages that were sent, and that the job has yet to take from its inbox."""
        self._skills: dict[str, str] = {}
        self._stale, self._away = asyncio.Event(), False
        self._tasks: set[asyncio.Task[None]] = set()

    async def run(self, first: str) -> int:
        talk = self.conversation
        going_on = f"Going on with conversation {talk.job.id}; --new begins another.\n" if talk.job else ""
        remark(f"{going_on}Talking with agent {talk.agent} in {talk.folder}.")
        if first:
            self.editor.lines.put_nowait(Line(first, first))
        await self._learn_skills()
        for work in (self._obey(), self._follow(), self._look()):
            self._start(work)
        try:
            await self.editor.run()
            with suppress(TimeoutError):  # What was typed just before leaving is still sent.
                await asyncio.wait_for(self.editor.lines.join(), LAST_WORDS_SECONDS)
        finally:
            for task in self._tasks:
                task.cancel()
        await self.editor.flush()
        with suppress(Unavailable):
            talk.job = talk.job and await self.client.job(talk.job.id)
        if talk.job:
            kept = f"The conversation is kept, and holds its folder.\n{ways_on(talk.job)}"
            remark(f"Conversation {talk.job.id} is over." if talk.job.ended_at else kept)
        return 0

    def menu(self) -> dict[str, str]:
        """What may follow a slash. Nothing can take a command's name."""
        own = {name: about(function)[1] for name, function in COMMANDS.items()}
        files = {
            name: f"The template {file.name}"
            for name, file in templates.find(self._home, self.conversation.folder).items()
        }
        return own | {name: what for name, what in (self._skills | files).items() if name not in own}

    def _above(self, width: int, height: int) -> list[str]:
        painter, asked = self.editor.painter, self._asked.ask if self._asked else None
        sent = [plain(shorten(f"sent: {text}", width), "dim") for text in self._unread[-SENT_SHOWN:]]
        foot = painter.lines(Group(*sent, status(self.conversation.job, asked, self._away, width)), width)
        return [*self._draft.lines(painter, width, height - len(sent)), "", *foot]

    def _start(self, work: Coroutine[Any, Any, None]) -> asyncio.Task[None]:
        async def reported() -> None:
            try:
                await work
            except PerdureError as error:
                self.editor.show(plain(str(error), "red"))

        self._tasks.add(task := asyncio.create_task(reported()))
        task.add_done_callback(self._tasks.discard)
        return task

    def _interrupt(self) -> bool:
        job = self.conversation.job
        if job is None or job.reason == "turn" or self._away:
            return False
        self._start(self._stop(job.id))
        return True

    async def _stop(self, job: str) -> None:
        await self.conversation.go_on(await self.client.conversations.interrupt(job))

    async def _obey(self) -> None:
        while True:
            line = await self.editor.lines.get()
            try:
                await self._take(line)
            except (PerdureError, OSError) as error:
                self.editor.show(plain(str(error), "red"))
                self.editor.give_back(line)
            self.editor.lines.task_done()
            self._stale.set()

    async def _take(self, line: Line) -> None:
        if slash := _SLASH.fullmatch(line.text):
            await self._slash(slash[1].lower(), (slash[2] or "").strip(), line)
        elif self._asked:
            await self._rule(self._asked, line.text)
        else:
            await self._say(line.text, line)

    async def _say(self, text: str, line: Line) -> None:
        self._unread.append(line.typed)
        try:
            await self.conversation.say(text, line.typed)
        except PerdureError:
            del self._unread[-1:]
            raise

    async def _slash(self, name: str, arguments: str, line: Line) -> None:
        talk = self.conversation
        if command := COMMANDS.get({"exit": "quit"}.get(name, name)):
            if answer := await command(self, arguments):
                self.editor.show(plain(f"\n/{name}", "dim"), plain(answer) if isinstance(answer, str) else answer)
        elif file := templates.find(self._home, talk.folder).get(name):
            await self._say(templates.expand(file, arguments), line)
        elif name in self._skills:
            await self._say(f"Open the skill `{name}`, and follow it. {arguments}".strip(), line)
        else:
            near = "".join(f" Did you mean /{match}?" for match in get_close_matches(name, self.menu(), 1))
            raise Invalid(f"There is no /{name}.{near} /help lists the commands.")

    async def _rule(self, asked: e.Request, text: str) -> None:
        approvals, options = self.client.approvals, asked.ask.options
        if asked.ask.kind == "question":
            named = {str(number): option for number, option in enumerate(options, 1)}
            named |= {option.lower(): option for option in options}
            await approvals.answer(asked.id, named.get(text.lower(), text))
        elif text.lower() in ("y", "yes"):
            await approvals.approve(asked.id)
        else:
            await approvals.deny(asked.id, None if text.lower() in ("n", "no") else text)
        self._asked = None if self._asked is asked else self._asked

    async def _follow(self) -> None:
        following = None
        while await self.conversation.moved.wait():
            self.conversation.moved.clear()
            if following:
                following.cancel()
            self._asked, self.turn_starts, self._between_turns, self._cycles = None, [], True, 0
            following = self._start(self._tell())

    async def _tell(self) -> None:
        job = self.conversation.job
        assert job
        shown = self.seen.setdefault(job.id, 0)
        after = max(job.entries - BACKLOG, 0)
        while True:
            with suppress(Unavailable):  # However long the service is away.
                async for event in self.client.events(job.id, after=after, deltas=True):
                    if isinstance(event, Delta):
                        self._draft.add(event)
                    else:
                        after = self.seen[job.id] = event.seq
                        self._note(event)
                        self.editor.show(*(self._teller.tell(event) if event.seq > shown else ()))
                    self.editor.redraw()
                return self.editor.leave()

    def _note(self, entry: e.Entry) -> None:
        self._draft.clear()
        self._stale.set()
        if isinstance(entry, e.Input) and isinstance(entry.message, m.Say):
            del self._unread[:1]
        match entry:
            case e.Briefing():
                self._skills = {name: card.description for name, card in entry.lessons.skills.items()}
            case e.Request():
                self._asked = entry
            case e.Input(message=m.Ruled()) | e.Judge() | e.Pulse():
                self._asked = None
            case e.Input(message=m.Say() | m.Aim()) if self._between_turns:
                self.turn_starts.append(self._cycles)
                self._between_turns = False
            case e.Rewind() if not entry.rewound.trouble:
                self.turn_starts = [cycle for cycle in self.turn_starts if cycle < entry.rewound.to]
                self._asked, self._cycles = None, entry.rewound.to
            case e.Standing(reason="turn"):
                self._between_turns = True
        if isinstance(entry, e.Pulse):
            self._cycles = entry.cycle

    async def _look(self) -> None:
        while True:
            with suppress(TimeoutError):
                await asyncio.wait_for(self._stale.wait(), LOOK_SECONDS)
            self._stale.clear()
            if before := self.conversation.job:
                try:
                    job, self._away = await self.client.job(before.id), False
                    if self.conversation.job is before:
                        self.conversation.job = job
                except Unavailable:
                    self._away = True
                self.editor.redraw()
            await asyncio.sleep(GATHER_SECONDS)

    async def _learn_skills(self) -> None:
        """Those that a job would begin with. Once it has, its briefing says which it did."""
        talk = self.conversation
        shelves = [talk.folder / name for name in IN_WORKSPACE if (talk.folder / name).is_dir()]
        found = {skill.name: skill.description for shelf in shelves for _, skill, _ in found_in(shelf) if skill}
        kept = self.client.learning(talk.agent).skills()
        self._skills = found | {each.name: each.description async for each in kept if each.status == "active"}
