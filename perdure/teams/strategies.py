"""Four of the five strategies. Each gives the team's result, and leaves its files in the team's workspace."""

from pydantic import BaseModel

from perdure.run import Halt
from perdure.schema.jobs import Job
from perdure.teams import children
from perdure.teams.team import Team, answer_of


class Vote(BaseModel):
    approve: bool
    feedback: str = ""


async def parallel(team: Team) -> str:
    """Each member tries. The first to pass the checks wins, and the rest are cancelled."""
    tries = [await team.assign(f"try {n}", member, "try", finishing=True) for n, member in enumerate(team.members)]

    async def first_to_pass() -> str:
        passed = [job for job in tries if job.outcome in ("verified", "unverified")]
        if not passed:
            await team.wait(*tries)
            raise Halt(status="failed", detail="no member's try passed the checks")
        return min(passed, key=lambda job: job.ended_at or job.created_at).id

    winner = await team.once("winner", first_to_pass)
    await children.dismiss(team.run, tries)
    return await team.conclude(next(job for job in tries if job.id == winner))


async def pipeline(team: Team) -> str:
    """Each stage gets the result and the files of the one before."""
    result, stages = "", len(team.members)
    for number, member in enumerate(team.members, 1):
        told = {"The result of the stage before yours": result}
        stage = await team.ask(
            f"stage {number}", member, "stage", told=told, finishing=number == stages, number=number, stages=stages
        )
        result = await team.conclude(stage)
    return result


async def debate(team: Team) -> str:
    """The others argue for some rounds, each seeing the round before. The first member judges, and acts on it."""
    judge, debaters = team.members[0], team.members[1:] if len(team.members) > 2 else team.members
    said: dict[str, str] = {}
    record: dict[str, str] = {}
    for number in range(1, team.lineup.rounds + 1):
        speeches = [
            await team.assign(
                f"round {number} {n}", member, "argue", told=said, number=number, rounds=team.lineup.rounds
            )
            for n, member in enumerate(debaters)
        ]
        await team.wait(*speeches)
        said = {f"What {job.agent} argued in round {number} (job {job.id})": job.result or "" for job in speeches}
        record |= said
    return await team.conclude(await team.ask("judgement", judge, "judge", told=record, finishing=True))


async def consensus(team: Team) -> str:
    """The first member drafts and the others vote, until all approve. Only an approved draft reaches the workspace."""
    drafter, *voters = team.members
    drafts: list[Job] = []
    objections: dict[str, str] = {}
    for number in range(1, team.lineup.rounds + 1):
        last = drafts[-1] if drafts else None
        told = {"Your last draft": last.result or ""} | objections if last else {}
        draft = await team.ask(
            f"draft {number}", drafter, "draft", told=told, finishing=True, after=last, number=number
        )
        if draft.status != "done":
            return await team.conclude(draft)
        drafts.append(draft)
        shown = {f"The draft by {drafter}": draft.result or "(see the files)"}
        ballots = [
            await team.assign(f"vote {number} {n}", voter, "vote", told=shown, answer=Vote, after=draft)
            for n, voter in enumerate(voters)
        ]
        await team.wait(*ballots)
        votes = [(ballot, answer_of(ballot, Vote)) for ballot in ballots]
        silent = [f"{ballot.agent} (job {ballot.id})" for ballot, vote in votes if vote is None]
        objections = {
            f"The objection of {ballot.agent} (job {ballot.id})": vote.feedback or "(none given)"
            for ballot, vote in votes
            if vote and not vote.approve
        }
        if not (objections or silent):
            return [await team.conclude(each) for each in drafts][-1]  # Each began where the last ended.
        if not objections:  # Silence is no approval, and gives nothing to revise.
            break
    detail = f"disagreement: after round {len(drafts)}, not all approve the draft of job {draft.id}"
    detail += f"; no vote came from {', '.join(silent)}" if silent else ""
    result = "\n\n".join([draft.result or "", *(f"{about}: {text}" for about, text in objections.items())])
    raise Halt(status="done", outcome="partial", detail=detail, result=result)
