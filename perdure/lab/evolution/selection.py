"""One step of an evolution: the next generation, or else the exam. Each follows from what is stored."""

from collections.abc import Sequence
from dataclasses import dataclass

from perdure.errors import Conflict
from perdure.lab.bench.running import AT_ONCE, Trial, outcomes
from perdure.lab.bench.statistics import mean
from perdure.lab.bench.training import UNSEEN
from perdure.lab.desk import Desk
from perdure.lab.evolution import genomes
from perdure.lab.oracle import Score
from perdure.models.names import is_keyless
from perdure.schema.agents import AgentSpec
from perdure.schema.evolution import EvolutionSpec, Examination, Generation, Genome, Individual

CYCLES_PER_USD = 1000


@dataclass
class Selection:
    spec: EvolutionSpec
    agent: AgentSpec
    past: Sequence[Generation]
    desk: Desk
    usd: float = 0
    """Spent in this step."""

    async def step(self) -> Generation | Examination:
        spec, number = self.spec, len(self.past) + 1
        if number > spec.generations:
            return await self._examine(await self._pruned(self.past[-1].population[0]))
        known = {each.genome: each for generation in self.past for each in generation.population}
        bred = genomes.breed(spec, self.agent, self.past[-1].population if self.past else [], number)
        new = [genome for genome in dict.fromkeys(bred) if genome not in known]
        scores = await self._try(new, range(spec.seed, spec.seed + spec.seeds))
        known |= {genome: _individual(genome, own) for genome, own in zip(new, scores, strict=True)}
        first, genes = genomes.original(spec, self.agent), genomes.alleles(spec, self.agent)
        ranked = sorted(bred, key=lambda genome: (-known[genome].fitness, len(genomes.changes(genome, first, genes))))
        return Generation(number=number, population=[known[genome] for genome in ranked], usd=self.usd)

    async def _pruned(self, best: Individual) -> Genome:
        """Each change is undone in turn, and stays undone unless that costs fitness: many only rode along."""
        spec = self.spec
        first, genes = genomes.original(spec, self.agent), genomes.alleles(spec, self.agent)
        for gene in genomes.changes(best.genome, first, genes):
            simpler = genomes.reverted(best.genome, first, genes, gene)
            [scores] = await self._try([simpler], range(spec.seed, spec.seed + spec.seeds))
            if (tried := _individual(simpler, scores)).fitness >= best.fitness:
                best = tried
        return best.genome

    async def _examine(self, winner: Genome) -> Examination:
        pair, start = [winner, genomes.original(self.spec, self.agent)], self.spec.seed + UNSEEN
        ours, theirs = await self._try(pair, range(start, start + self.spec.exam_seeds))
        best, origin = _individual(pair[0], ours), _individual(pair[1], theirs)
        gains = [a - b for a, b in zip(self._by_seed(best, ours), self._by_seed(origin, theirs), strict=True)]
        gain = mean(gains)
        low, high = gain.low or 0, gain.high or 0
        return Examination(winner=best, origin=origin, gain=(low, high), better=low > 0 and best.real >= origin.real)

    def _by_seed(self, whole: Individual, scores: list[Score]) -> list[float]:
        """Fitness is a ratio of sums, so each seed's part in it is taken to first order. Their mean is the fitness."""
        width = len(self.spec.situations)
        seeds = [_individual(whole.genome, scores[at : at + width]) for at in range(0, len(scores), width)]
        usual = whole.cost / len(seeds) or 1
        return [whole.fitness + (seed.real - whole.fitness * seed.cost) / usual for seed in seeds]

    async def _try(self, among: Sequence[Genome], seeds: range) -> list[list[Score]]:
        """By genome; within one, seed by seed."""
        arms = [[genomes.on_trial(genome, self.agent, each) for each in self.spec.situations] for genome in among]
        trials = [Trial(arm, seed) for own in arms for seed in seeds for arm in own]
        if all(is_keyless(trial.arm.model) for trial in trials):
            scores = [outcome.score async for outcome in outcomes(trials, apart=True)]
        else:
            scores = await self._as_jobs(trials)
        width = len(seeds) * len(self.spec.situations)
        return [scores[at : at + width] for at in range(0, len(scores), width)]

    async def _as_jobs(self, trials: list[Trial]) -> list[Score]:
        scores, before = list[Score](), sum(generation.usd for generation in self.past)
        for start in range(0, len(trials), AT_ONCE):
            if before + self.usd >= self.spec.usd:
                raise Conflict(f"its budget of ${self.spec.usd:g} is spent")
            async for outcome in outcomes(trials[start : start + AT_ONCE], self.desk):
                scores.append(outcome.score)
                self.usd += outcome.score.usd
        return scores


def _individual(genome: Genome, scores: Sequence[Score]) -> Individual:
    cost = sum(score.cycles + CYCLES_PER_USD * score.usd for score in scores)
    return Individual(genome=genome, runs=len(scores), real=sum(score.ending == "real" for score in scores), cost=cost)
