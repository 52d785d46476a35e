"""Two points side by side, and one branch's files merged into another's."""

import re
import stat
from collections.abc import Callable
from typing import Literal
from urllib.parse import quote

from perdure.branches.points import Point, at_entry, files_at, snapshots_of, state_at
from perdure.errors import Conflict
from perdure.journal.brief import in_brief
from perdure.journal.entries import Decide
from perdure.models.conversation import Call, Prose
from perdure.schema.branches import Comparison, FileChange, Moment, Move, Side
from perdure.store import Session, branches, jobs
from perdure.text import clean, head_and_tail, shorten

MOVES = 200
FILES = 500
DIFF_CHARACTERS = 40_000
_CHANGES: dict[bytes, Literal["added", "removed"]] = {b"A": "added", b"D": "removed"}


async def compare(session: Session, before: Point, after: Point, mask: Callable[[str], str]) -> Comparison:
    shared = await parting(session, before, after)
    parted = shared.link.seq if shared else 0
    sides = [await _side(session, point, parted) for point in (before, after)]
    files, more = await changed_files(session, before, after, mask)
    ancestor = shared and Moment(job=await branches.writer(session, shared.job, shared.link.seq), cycle=shared.cycle)
    return Comparison(ancestor=ancestor, before=sides[0], after=sides[1], files=files, more_files=more)


async def changed_files(
    session: Session, before: Point, after: Point, mask: Callable[[str], str]
) -> tuple[list[FileChange], int]:
    """With how many more there are."""
    listed = (await diff(session, before, after, "--raw", "-z")).split(b"\0")[:-1]
    # A change of type is shown as a removal and an addition, under one heading twice.
    text = clean((await diff(session, before, after)).decode(errors="replace"))
    sections: dict[str, str] = {}
    for section in re.split(r"^(?=diff --git )", text, flags=re.MULTILINE)[1:]:
        heading, _, rest = section.partition("\n")
        sections[heading] = sections.get(heading, "") + rest
    rows = zip(listed[: 2 * FILES : 2], listed[1::2], sections.values(), strict=False)
    files = [_file_change(record, path, section, mask) for record, path, section in rows]
    return files, len(listed) // 2 - len(files)


def _file_change(record: bytes, path: bytes, section: str, mask: Callable[[str], str]) -> FileChange:
    """`record` is git's: the old and new modes, the old and new objects, and a letter for the change."""
    _, mode, _, _, letter = record.split()
    name = path.decode(errors="replace")
    return FileChange(
        path=mask(name),
        change=_CHANGES.get(letter, "modified"),
        diff=head_and_tail(mask(_hunks(section)), DIFF_CHARACTERS),
        download=quote(path) if stat.S_ISREG(int(mode, 8)) and mask(name) == name else None,
    )


async def diff(session: Session, before: Point, after: Point, *options: str) -> bytes:
    old, new = await snapshots_of(session, before.job), await snapshots_of(session, after.job)
    commits = await files_at(session, before, old), await files_at(session, after, new)
    elsewhere = {"GIT_ALTERNATE_OBJECT_DIRECTORIES": f'"{old.repository}/objects"'}
    return await new.git("diff", "--no-renames", *options, *commits, env=elsewhere)


async def parting(session: Session, one: Point, other: Point) -> Point | None:
    """The last point that both have passed, in the journal of one that inherited it if either did."""
    shared = await branches.last_shared(session, one.job, other.job)
    if shared is None:
        return None
    heir = other.job if one.job == shared[0] else one.job
    return await at_entry(session, heir, min(shared[1], one.link.seq, other.link.seq))


async def merge(session: Session, job: str, into: str) -> tuple[list[str], list[str]]:
    """Merge a job's files, as they now are, into a relative's. Gives the files changed, and those in conflict."""
    ends = [await at_entry(session, each, branches.LAST) for each in (job, into)]
    shared = await parting(session, *ends)
    if shared is None or job == into:
        raise Conflict(f"job {job} is not a fork of job {into}, nor of any job that it descends from")
    base = await files_at(session, shared, await snapshots_of(session, shared.job))
    theirs = (await (await snapshots_of(session, job)).errand("take"))["commit"]
    rewinds = [len((await jobs.get(session, each)).rewinds) for each in (job, into)]
    mark = f"{job}-{sum(rewinds)}"  # A rewind may have taken an earlier merge back.
    merged = await (await snapshots_of(session, into)).errand("combine", base=base, theirs=theirs, mark=mark)
    return merged["changed"], merged["conflicts"]


async def _side(session: Session, point: Point, parted: int) -> Side:
    state = await state_at(session, point)
    agenda, (tokens, usd) = state.facts.agenda, await branches.spent(session, point.job, parted, point.link.seq)
    return Side(
        job=point.job,
        cycle=state.facts.cycles,
        moves=await moves(session, point, parted, MOVES),
        items=agenda.report_items(),
        checks_passed=sum(map(agenda.passed, agenda.checks)),
        tokens=tokens,
        usd=usd,
    )


async def moves(session: Session, point: Point, parted: int, most: int) -> list[Move]:
    """The latest decisions since the entry `parted`."""
    decisions = await branches.decisions(session, point.job, parted, point.link.seq, most)
    return [_move(Decide.model_validate_json(body)) for body in decisions]


def _move(decision: Decide) -> Move:
    return Move(
        cycle=decision.cycle,
        said=shorten(" ".join(part.text for part in decision.parts if isinstance(part, Prose)), 300),
        calls=[in_brief(part, 200) for part in decision.parts if isinstance(part, Call)],
    )


def _hunks(section: str) -> str:
    """Without git's headings, unless they are all that there is to say."""
    _, mark, hunks = section.partition("\n@@ ")
    return f"@@ {hunks}" if mark else re.sub(r"(?m)^index .*\n", "", section)
