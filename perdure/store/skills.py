"""The skills that belong to an agent. The end of a job settles its drafts: see `settle_skills`."""

from collections.abc import Sequence

from perdure.errors import Conflict, NotFound
from perdure.schema.learning import MOST_SKILLS, KeptSkill, Skill, SkillText
from perdure.store import locks
from perdure.store.database import Session
from perdure.store.locks import Lock

PER_JOB = 3

_SHOWN = "SELECT *, 'agent' AS origin FROM skills WHERE status <> 'draft' AND agent = $1"


async def draft(session: Session, agent: str, job: str, skill: SkillText) -> None:
    """Safe to repeat: a job has one draft of each name."""
    drafts, others = await session.fetchval(
        "SELECT (count(*) FILTER (WHERE job = $2), count(*)) FROM skills WHERE agent = $1 AND name <> $3",
        *(agent, job, skill.name),
    )
    if drafts >= PER_JOB or others >= MOST_SKILLS:
        raise Conflict(f"A job may write {PER_JOB} skills, and an agent may have {MOST_SKILLS}.")
    await session.execute(
        """
        INSERT INTO skills (agent, job, name, description, instructions, status)
        SELECT $1, id, $3, $4, $5, 'draft' FROM jobs WHERE id = $2 AND ended_at IS NULL
        ON CONFLICT (job, name) WHERE status = 'draft' DO UPDATE SET description = $4, instructions = $5
        """,
        *(agent, job, skill.name, skill.description, skill.instructions),
    )


async def give(transaction: Session, agent: str, given: Sequence[KeptSkill]) -> None:
    query = "INSERT INTO skills (agent, name, description, instructions, status) VALUES ($1, $2, $3, $4, $5)"
    for skill in given:
        await transaction.execute(query, agent, skill.name, skill.description, skill.instructions, skill.status)


async def of_agent(session: Session, agent: str) -> list[Skill]:
    return [Skill(**row) for row in await session.fetch(f"{_SHOWN} ORDER BY name, status", agent)]


async def instructions(session: Session, agent: str, name: str) -> str | None:
    query = "SELECT instructions FROM skills WHERE agent = $1 AND name = $2 AND status = 'active'"
    text: str | None = await session.fetchval(query, agent, name)
    return text


async def hold(transaction: Session, agent: str, number: int) -> Skill:
    await locks.take(transaction, Lock.SKILLS, agent)
    row = await transaction.fetchrow(f"{_SHOWN} AND id = $2", agent, number)
    if row is None:
        raise NotFound(f"agent {agent} has no skill {number}; a newer version may have replaced it")
    return Skill(**row)


async def allow(transaction: Session, agent: str, skill: Skill) -> None:
    """It takes the place of any other version that is kept."""
    query = "DELETE FROM skills WHERE agent = $1 AND name = $2 AND id <> $3 AND status IN ('active', 'disabled')"
    await transaction.execute(query, agent, skill.name, skill.id)
    await transaction.execute("UPDATE skills SET status = 'active' WHERE id = $1", skill.id)


async def disable(transaction: Session, agent: str, skill: Skill) -> None:
    if skill.status == "pending":
        raise Conflict(f"skill {skill.id} is not active yet; delete it to turn it down")
    await transaction.execute("UPDATE skills SET status = 'disabled' WHERE id = $1", skill.id)


async def delete(transaction: Session, agent: str, skill: Skill) -> None:
    await transaction.execute("DELETE FROM skills WHERE id = $1", skill.id)
