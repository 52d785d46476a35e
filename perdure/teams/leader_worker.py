"""The `leader_worker` strategy: the leader splits the goal, workers claim tasks, and the leader finishes."""

from datetime import timedelta
from typing import Annotated

from pydantic import BaseModel, Field

from perdure.run import Halt, now
from perdure.schema.jobs import Job
from perdure.schema.teams import Task
from perdure.store import ledger
from perdure.teams import children
from perdure.teams.team import Team, answer_of
from perdure.text import head_and_tail, shorten

NOTES = 4000


class Split(BaseModel):
    tasks: list[Annotated[str, Field(min_length=1, max_length=10_000)]] = Field(min_length=1, max_length=100)


async def leader_worker(team: Team) -> str:
    leader, workers = team.members[0], team.members[1:] or team.members
    split = answer_of(await team.ask("split", leader, "split", answer=Split, workers=len(workers)), Split)
    await team.ledger.post_tasks(leader, split.tasks if split else ["The whole goal."])

    while working := await _work(team, workers):
        if not any(job.ended_at for job in working):
            await team.wait(*working, until=now() + timedelta(seconds=min(team.lineup.stall_seconds / 2, 300)))

    endings = {e.task: e for e in await team.ledger.read() if e.kind in ("release", "hand_off")}
    told = {}
    for task in await ledger.board(team.ledger.database, team.ledger.team):
        data = endings[task.id].data
        conflict = team.run.facts.kin.stages.get(f"merge {data['job']}")
        state = "was given up" if task.status != "done" else "is done, but not merged" if conflict else "is merged"
        told[f"Task {task.id} {state}"] = f"{shorten(task.title, 300)}\n{data['notes']}\n{conflict or ''}"
    return await team.conclude(await team.ask("finish", leader, "finish", told=told, finishing=True))


async def _work(team: Team, workers: list[str]) -> list[Job]:
    """Settle the claims whose jobs have ended or stalled, and let idle workers claim. Gives the jobs under way."""
    board = await ledger.board(team.ledger.database, team.ledger.team)
    held = [task for task in board if task.status == "claimed" and await _goes_on(team, task)]
    for even_own in (False, True):
        for worker in workers:
            idle = worker not in (task.holder for task in held)
            if idle and not (even_own and held) and (task := await team.ledger.claim(worker, even_own=even_own)):
                held.append(task)
    return [await _job_for(team, task) for task in held]


async def _goes_on(team: Team, task: Task) -> bool:
    job = await _job_for(team, task)
    assert task.holder is not None
    if job.status == "done":
        await team.take_in(job)
        await team.ledger.release(task, job=job.id, outcome=job.outcome, notes=head_and_tail(job.result or "", NOTES))
    elif job.ended_at:
        await team.ledger.hand_off(task, job=job.id, notes=head_and_tail(job.detail or job.status, NOTES))
    elif job.progressed_at and job.status in ("running", "waiting") and job.reason not in ("no_worker", "provider"):
        # Being busy is no sign of life here; only progress is.
        if (now() - job.progressed_at).total_seconds() > team.lineup.stall_seconds:
            await children.dismiss(team.run, [job], f"it made no progress for {team.lineup.stall_seconds:g} s")
        else:
            await team.ledger.write(
                task.holder, "progress", f"{job.id} {job.progressed_at}", task.id, cycles=job.cycles
            )
    return not job.ended_at


async def _job_for(team: Team, task: Task) -> Job:
    assert task.holder is not None
    key = f"task {task.id} {task.attempts}"
    if key in team.started:
        return team.started[key]
    entries = [entry for entry in await team.ledger.read() if entry.task == task.id]
    titles = [entry.data["title"] for entry in entries if entry.kind == "task"]
    if titles != [task.title]:
        raise Halt(status="failed", detail=f"task {task.id} on the board is not what the leader signed")
    notes = {
        f"Notes from {e.writer}, who held it (entry {e.seq})": e.data["notes"] for e in entries if e.kind == "hand_off"
    }
    return await team.assign(key, task.holder, "task", told={"Your task, from the leader": task.title} | notes)
