"""A team's own job: it calls no model, runs the strategy, and has the team's checks judge the end."""

from collections.abc import Awaitable, Callable
from functools import partial

from perdure.cycle.claims import ending, holds
from perdure.errors import Conflict
from perdure.journal.entries import Conclude
from perdure.run import Halt, Run
from perdure.schema.jobs import Lineup, Strategy
from perdure.teams.leader_worker import leader_worker
from perdure.teams.strategies import consensus, debate, parallel, pipeline
from perdure.teams.team import Team

MENDINGS = 2

STRATEGIES: dict[Strategy, Callable[[Team], Awaitable[str]]] = {
    "leader_worker": leader_worker,
    "parallel": parallel,
    "pipeline": pipeline,
    "debate": debate,
    "consensus": consensus,
}


async def conduct(run: Run, lineup: Lineup) -> None:
    """Always ends in a halt."""
    run.doing = lineup.strategy
    team = await Team.of(run, lineup)
    try:
        result = await STRATEGIES[lineup.strategy](team)
        for attempt in range(MENDINGS + 1):
            if not (objection := await team.once(f"checks {attempt}", partial(_objection, run, result))):
                raise ending(run)
            if attempt < MENDINGS:
                told = {"The team's result so far": result, "What the checks found": objection}
                mended = await team.ask(f"mend {attempt}", lineup.members[0], "mend", told=told, finishing=True)
                result = await team.conclude(mended)
    except Conflict as error:
        raise Halt(status="failed", detail=str(error)) from None
    raise Halt(status="failed", detail="the team's checks still fail on what its members made", result=result)


async def _objection(run: Run, result: str) -> str:
    """Empty if the checks pass on the team's own workspace."""
    if run.facts.last_words != result:
        run.add(Conclude(result=result))
    # A change to what judges is first sent back, and put to a person only when it is insisted on.
    if await holds(run) or (any(change.allowed is None for change in run.facts.agenda.changes) and await holds(run)):
        return ""
    return "\n".join(part.text for part in run.state.transcript.turns[-1].parts[-1:] if part.type == "text")
