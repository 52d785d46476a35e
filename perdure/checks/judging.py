"""Have a model weigh the work against a rubric."""

import asyncio
from collections.abc import Mapping, Sequence

from pydantic import BaseModel, Field, StrictBool, TypeAdapter

from perdure.checks.exhibits import gather
from perdure.checks.scene import Scene
from perdure.models.typed import Ask, Unanswered, answer
from perdure.prompts import prompt
from perdure.schema.checks import Finding, JudgeCheck


class Ruling(BaseModel):
    reason: str = Field(default="", description="What the evidence shows, and what must change if anything.")
    passed: StrictBool


_RULING = TypeAdapter(Ruling)


async def judge(
    check: JudgeCheck,
    scene: Scene,
    *,
    goal: str,
    evidence: Mapping[str, Finding],
    files: Sequence[str],
    ask: Ask,
) -> Finding:
    """`evidence` is what the code checks found, by description; `files` are those that the job wrote."""
    exhibits, unread = await asyncio.to_thread(gather, scene, f"{check.rubric}\n{goal}", files)
    case = prompt(
        "judge_case",
        rubric=check.rubric,
        goal=scene.shown(goal, 20_000),
        evidence=[(scene.shown(name, 500), f.passed, scene.shown(f.output, 2000)) for name, f in evidence.items()][:30],
        exhibits=exhibits,
        unread=unread,
        claim=scene.shown(scene.result, 40_000),
    )
    try:
        ruling = await answer(ask, _RULING, prompt("judge"), scene.mask(case), repairs=1)
    except Unanswered:
        return Finding(passed=False, output="The judge gave no ruling that could be read.", judgement=True)
    return Finding(passed=ruling.passed, output=scene.shown(ruling.reason), judgement=True)
