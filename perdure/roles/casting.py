"""Giving an agent its roles. What they give is copied in, so a job never depends on a folder that may change."""

from collections.abc import Mapping, Sequence
from contextlib import suppress
from typing import Any

from perdure.errors import NotFound
from perdure.journal.momentum import fingerprint
from perdure.schema.agents import AgentSpec, Inherited
from perdure.schema.memory import MemorySpec
from perdure.schema.roles import Role
from perdure.store import Session, memories


def cast(agent: AgentSpec, roles: Sequence[Role]) -> AgentSpec:
    """The agent with these roles in place of its last. A dial that a person has moved stays where it is."""
    defaults, own = AgentSpec().model_dump(mode="json"), agent.model_dump(mode="json")
    untouched = defaults | (agent.inherited.dials if agent.inherited else {})
    dials = _composed(roles)
    moved = {field: value for field, value in own.items() if value != untouched[field]}
    persona = "\n\n".join(role.persona for role in roles)
    inherited = Inherited(persona=persona, dials=dials, knowledge=list(_knowledge(roles))) if roles else None
    return AgentSpec.model_validate(dials | moved | {"inherited": inherited})


def _composed(roles: Sequence[Role]) -> dict[str, Any]:
    """A later role's dials win, and its rules are tried first. The agent may use what any of its roles may."""
    dials = {field: value for role in roles for field, value in role.dials.items()}
    if "policy" in dials:
        dials["policy"] = [rule for role in reversed(roles) for rule in role.dials.get("policy", [])]
    if "tools" in dials:
        lists = [role.dials["tools"] for role in roles if role.dials.get("tools") is not None]
        dials["tools"] = list(dict.fromkeys(tool for tools in lists for tool in tools)) if lists else None
    return dials


def _knowledge(roles: Sequence[Role]) -> Mapping[str, MemorySpec]:
    known = {f"role_{fingerprint(one.kind, one.text)}": (role, one) for role in roles for one in role.knowledge}
    return {
        key: one.model_copy(update={"id": key, "source": f"role {role.name}"}) for key, (role, one) in known.items()
    }


async def teach(transaction: Session, name: str, before: AgentSpec, roles: Sequence[Role]) -> None:
    """What the agent has since corrected or forgotten stays so."""
    taught, knowledge = set(before.inherited.knowledge if before.inherited else ()), _knowledge(roles)
    new = [memory for key, memory in knowledge.items() if key not in taught]
    await memories.add(transaction, name, new, "role", "starting knowledge")
    for key in taught - knowledge.keys():
        with suppress(NotFound):
            if not (await memories.get(transaction, name, key)).superseded:
                await memories.delete(transaction, name, key)
