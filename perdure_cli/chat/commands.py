"""The slash commands. A docstring's first line is the usage, and its second the help."""

import inspect
from collections.abc import Awaitable, Callable
from pathlib import Path
from typing import TYPE_CHECKING

from rich.console import Group, RenderableType
from rich.syntax import Syntax
from rich.table import Table

from perdure.errors import Invalid
from perdure.models.names import anchored
from perdure.text import printable, shorten
from perdure_cli import branches
from perdure_cli.chat.rendering import plain
from perdure_cli.chat.transcript import exported
from perdure_cli.common import as_json
from perdure_cli.summary import check_line

if TYPE_CHECKING:
    from perdure_cli.chat.session import Session

Answer = RenderableType | None
Command = Callable[["Session", str], Awaitable[Answer]]

COMMANDS: dict[str, Command] = {}
KEYS = (
    "Enter sends, even while the agent works. Alt+Enter, or \\ then Enter, begins a new line. Esc interrupts.\n"
    "Up and Ctrl-R go through history, Tab completes, and Ctrl-D leaves. An image's path shows it to the model."
)


def command(function: Command) -> Command:
    COMMANDS[function.__name__.rstrip("_")] = function
    return function


def about(function: Command) -> list[str]:
    return (inspect.getdoc(function) or "").splitlines()


@command
async def goal(chat: "Session", text: str) -> Answer:
    """/goal [TEXT | off]
    Set a goal in place of the last one and its checks, show it, or drop it."""
    talk = chat.conversation
    if not text:
        job = talk.job and await chat.client.job(talk.job.id)
        lines = [job.aim or "", *map(check_line, job.checks)] if job else []
        return "\n".join(lines).strip("\n") or "There is no goal. Set one with /goal TEXT, and /check COMMAND."
    aim = None if text.lower() == "off" else text
    await talk.go_on(await chat.client.conversations.aim(await talk.id(text), aim))
    return aim and "Until you add a /check, only the model's word says that it is met."


@command
async def check(chat: "Session", text: str) -> Answer:
    """/check COMMAND
    The agent works until this succeeds."""
    if not text:
        return await goal(chat, "")
    await chat.conversation.go_on(await chat.client.conversations.aim(await chat.conversation.id(), checks=[text]))
    return None


@command
async def lore(chat: "Session", text: str) -> Answer:
    """/lore [RULE | remove N]
    List the standing rules, add one for this folder, or remove one."""
    rules, talk = chat.client.lore, chat.conversation
    verb, _, number = text.partition(" ")
    if verb == "remove" and number.isdecimal():
        await rules.remove(int(number))
        return f"Rule {number} is removed."
    if text:
        return f"Rule {(await rules.add(text, workspace=talk.folder)).id} binds every job in {talk.folder}."
    found = [f"{rule.id:>4} {rule.text} ({rule.reach})" async for rule in rules.list(job=await talk.id())]
    return "\n".join(found) or "No rule binds this conversation."


@command
async def memory(chat: "Session", text: str) -> Answer:
    """/memory QUESTION | add TEXT | forget ID
    Search the agent's memory, or change it."""
    memories = chat.client.memories(chat.conversation.agent)
    verb, _, rest = text.partition(" ")
    if verb == "add" and rest:
        return f"Remembered as {(await memories.add(rest)).id}."
    if verb == "forget" and rest:
        await memories.forget(rest)
        return "Forgotten."
    found = await memories.search(_needed(text, memory))
    return "\n".join(f"{each.id}  {shorten(each.text, 200)}" for each in found) or "Nothing is remembered of that."


@command
async def compact(chat: "Session", text: str) -> Answer:
    """/compact
    Summarise the conversation, to make room."""
    await chat.client.compact(chat.conversation.begun)
    return "The conversation will be summarised before the model's next reply."


@command
async def model(chat: "Session", text: str) -> Answer:
    """/model [NAME]
    Show the model, or go on with another."""
    talk = chat.conversation
    if not text:
        return str((talk.job and talk.job.model) or talk.fields.get("model") or "The agent's default model.")
    await chat.client.set_model(await talk.id(), anchored(text))
    return None


@command
async def budget(chat: "Session", text: str) -> Answer:
    """/budget USD [CYCLES]
    Set the conversation's budget to a new total."""
    parts = dict(zip(("usd", "cycles"), _needed(text, budget).removeprefix("$").split(), strict=False))
    await chat.client.set_budget(await chat.conversation.id(), **parts)  # type: ignore[arg-type]
    return "The budget is set."


@command
async def image(chat: "Session", text: str) -> Answer:
    """/image FILE
    Send an image with the next message."""
    path = chat.conversation.folder / Path(_needed(text, image).strip("'\"")).expanduser()
    if not path.is_file():
        raise Invalid(f"there is no file {path}")
    chat.conversation.images.append(path)
    return f"{path.name} goes with your next message."


@command
async def tree(chat: "Session", text: str) -> Answer:
    """/tree
    Show the conversation's forks and rewinds."""
    return "\n".join(branches.drawn(await chat.client.branches.tree(chat.conversation.begun), None, ""))


@command
async def fork(chat: "Session", text: str) -> Answer:
    """/fork [CYCLE]
    Go on in a copy of the conversation and its files, from now or from after that cycle."""
    talk = chat.conversation
    source = await chat.client.job(talk.begun)
    made = await chat.client.branches.fork(source.id, _cycle(text), model=source.model)
    chat.seen[made.id] = made.entries
    talk.move_to(made)
    return f"You are in the fork {made.id}, whose files are in {made.workspace}.\n/switch {source.id} goes back."


@command
async def switch(chat: "Session", text: str) -> Answer:
    """/switch JOB
    Go to another conversation, such as a fork."""
    job = await chat.client.job(_needed(text, switch))
    if job.ended_at or not job.conversation:
        raise Invalid(f"job {job.id} is not an open conversation")
    chat.conversation.move_to(job)
    return f"You are in {job.id}, whose files are in {job.workspace}."


@command
async def rewind(chat: "Session", text: str) -> Answer:
    """/rewind [CYCLE]
    Take the conversation and the files back to before your last message, or to after that cycle."""
    talk = chat.conversation
    if not (await chat.client.job(talk.begun)).settled:
        raise Invalid("the agent is at work; press Esc first")
    if not (text or chat.turn_starts):
        raise Invalid("there is no message to take back; name a cycle")
    job = await chat.client.branches.rewind(talk.begun, _cycle(text) if text else chat.turn_starts[-1])  # type: ignore[arg-type]
    await talk.go_on(job)
    return "\n".join(branches.left_by(job)) if job.settled else "It will be rewound once a worker takes it up."


@command
async def diff(chat: "Session", text: str) -> Answer:
    """/diff [CYCLE]
    Show how the files have changed since the start, or since that cycle."""
    job = chat.conversation.begun
    found = await (chat.client.branches.diff(f"{job}@{text}", job) if text else chat.client.branches.diff(job))
    lines = [f"{file.change} {file.path}\n{file.diff.rstrip()}" for file in found.files]
    lines += [f"{found.more_files} more files differ."] if found.more_files else []
    return (
        Syntax(printable("\n".join(lines)), "diff", theme="ansi_dark", word_wrap=True) if lines else "No file differs."
    )


@command
async def step(chat: "Session", text: str) -> Answer:
    """/step
    Run one cycle, then pause."""
    job = await chat.client.step(await chat.conversation.id())
    return "Your next message runs for one cycle." if job.reason == "turn" else None


@command
async def continue_(chat: "Session", text: str) -> Answer:
    """/continue
    Go on after a pause, or try again."""
    await chat.client.resume(chat.conversation.begun)
    return None


@command
async def export(chat: "Session", text: str) -> Answer:
    """/export [FILE]
    Write the conversation as Markdown, or its whole journal if FILE ends in .jsonl."""
    job = chat.conversation.begun
    path = Path(text or f"conversation-{job}.md").expanduser().absolute()
    if path.suffix.lower() == ".jsonl":
        content = "\n".join([as_json(entry, indent=None) async for entry in chat.client.journal(job)])
    else:
        content = printable("\n\n".join([part async for entry in chat.client.journal(job) for part in exported(entry)]))
    with path.open("x", encoding="utf-8") as file:
        file.write(f"{content}\n")
    return f"Written to {path}."


@command
async def end(chat: "Session", text: str) -> Answer:
    """/end
    End the conversation, free its folder, and leave."""
    if job := chat.conversation.job:
        await chat.conversation.end(job.id)
    return await quit(chat, text)


@command
async def quit(chat: "Session", text: str) -> Answer:
    """/quit
    Leave. The conversation waits, and any work goes on."""
    chat.editor.leave()
    return None


@command
async def help(chat: "Session", text: str) -> Answer:
    """/help
    Show this."""
    grid = Table.grid(padding=(0, 2))
    grid.add_column(max_width=24)
    for name, what in chat.menu().items():
        grid.add_row(plain(about(COMMANDS[name])[0] if name in COMMANDS else f"/{name}", "cyan"), plain(what))
    return Group(grid, plain(f"\n{KEYS}"))


def _needed(text: str, function: Command) -> str:
    if not text:
        raise Invalid(f"write {about(function)[0]}")
    return text


def _cycle(text: str) -> int | str | None:
    return int(text) if text.isdecimal() else text or None
