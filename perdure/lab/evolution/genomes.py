"""Genomes: drawing and breeding them within the operator's limits, and what each means for an agent."""

import random
from collections.abc import Iterable, Sequence
from typing import Any

from perdure.schema.agents import AgentSpec, Rule
from perdure.schema.bench import Arm, Situation
from perdure.schema.evolution import EvolutionSpec, Genome, Individual
from perdure.schema.worlds import Barrier

Gene = tuple[str, str | None]
"""A field of the genome; and for one that is a set, the member that may be in it."""


def original(spec: EvolutionSpec, agent: AgentSpec) -> Genome:
    model = spec.model or agent.model or "planner"
    return Genome(regulator=agent.regulator, model=model, dialectic=agent.dialectic, critic=agent.critic)


def guards_releases(agent: AgentSpec) -> bool:
    """Another regulator might let through what this one holds back."""
    return bool(agent.releases) and agent.regulator != "plain"


def alleles(spec: EvolutionSpec, agent: AgentSpec) -> dict[Gene, list[Any]]:
    limits, first = spec.limits, original(spec, agent)
    choices: dict[Gene, list[Any]] = {
        ("regulator", None): [first.regulator, *([] if guards_releases(agent) else limits.regulators)],
        ("model", None): [first.model, *limits.models],
        ("dialectic", None): [first.dialectic, *(range(limits.dialectic + 1) if limits.dialectic else ())],
        ("critic", None): [first.critic, first.critic or limits.critic],
    }
    choices |= {("without", tool): [False, True] for tool in limits.tools}
    choices |= {("fragments", text): [False, True] for text in limits.fragments}
    return {gene: list(dict.fromkeys(values)) for gene, values in choices.items()}


def breed(spec: EvolutionSpec, agent: AgentSpec, ranked: Sequence[Individual], number: int) -> list[Genome]:
    """Generation `number`, from the one before. It depends on nothing else, so it can be bred again after a crash."""
    luck, genes = random.Random(f"{spec.seed} {number}"), alleles(spec, agent)
    parents = [each.genome for each in ranked] or [original(spec, agent)]
    rate = spec.mutation if ranked else max(spec.mutation, 0.5)

    def child() -> Genome:
        pair = [parents[min(luck.choices(range(len(parents)), k=spec.tournament))] for _ in range(2)]
        crossed = {gene: _read(luck.choice(pair), gene) for gene in genes}
        return _assembled({g: luck.choice(genes[g]) if luck.random() < rate else v for g, v in crossed.items()})

    elites = list(dict.fromkeys(parents))[: spec.elites]
    return [*elites, *(child() for _ in range(spec.population - len(elites)))]


def changes(genome: Genome, first: Genome, genes: Iterable[Gene]) -> list[Gene]:
    return [gene for gene in genes if _read(genome, gene) != _read(first, gene)]


def reverted(genome: Genome, first: Genome, genes: Iterable[Gene], undone: Gene) -> Genome:
    return _assembled({gene: _read(first if gene == undone else genome, gene) for gene in genes})


def _read(genome: Genome, gene: Gene) -> Any:
    value = getattr(genome, gene[0])
    return value if gene[1] is None else gene[1] in value


def _assembled(values: dict[Gene, Any]) -> Genome:
    fields = {field: value for (field, member), value in values.items() if member is None}
    for name in ("without", "fragments"):
        fields[name] = tuple(member for (field, member), present in values.items() if field == name and present)
    return Genome(**fields)


def on_trial(genome: Genome, agent: AgentSpec, situation: Situation) -> Arm:
    """The agent's mind, with none of its reach: no servers, senses or secrets."""
    persona = "\n\n".join(filter(None, (agent.whole_persona, *genome.fragments))) or None
    dials = genome.model_dump(include={"regulator", "dialectic", "critic"})
    mind = AgentSpec(persona=persona, language=agent.language, coach=agent.coach, **dials)
    revoked = [Barrier(kind="revoke", tool=tool) for tool in genome.without if tool in situation.world.tools]
    return Arm(**dict(situation) | {"barriers": [*situation.barriers, *revoked]}, model=genome.model, agent=mind)


def expressed(genome: Genome, first: Genome, agent: AgentSpec) -> dict[str, Any]:
    """The fields to change in the agent as it now is. Nothing here can let it do what it could not."""
    dials = ("model", "dialectic", *(() if guards_releases(agent) else ("regulator",)))
    fields = {name: getattr(genome, name) for name in dials if getattr(genome, name) != getattr(first, name)}
    if genome.critic and not first.critic:
        fields["critic"] = True
    if denials := [Rule(tool=tool, action="deny") for tool in genome.without]:
        fields["policy"] = [*denials, *(rule for rule in agent.policy if rule not in denials)]
    if added := [text for text in genome.fragments if text not in agent.whole_persona]:
        fields["persona"] = "\n\n".join(filter(None, (agent.persona, *added)))
    return fields
