"""Have a model weigh the work against a rubric."""

import asyncio
from collections.abc import Awaitable, Callable, Mapping, Sequence

from pydantic import BaseModel, StrictBool

from perdure.checks.exhibits import gather
from perdure.checks.output import output_of
from perdure.checks.scene import Scene
from perdure.models.base import Reply, Request
from perdure.models.conversation import Prose, Turn
from perdure.prompts import prompt
from perdure.schema.checks import Finding, JudgeCheck


class _Ruling(BaseModel):
    reason: str = ""
    passed: StrictBool


async def judge(
    check: JudgeCheck,
    scene: Scene,
    *,
    goal: str,
    evidence: Mapping[str, Finding],
    files: Sequence[str],
    ask: Callable[[Request], Awaitable[Reply]],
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
    turns = [Turn("user", [Prose(text=scene.mask(case))])]
    for _ in range(2):
        reply = await ask(Request(system=prompt("judge"), turns=turns))
        words = "".join(part.text for part in reply.parts if isinstance(part, Prose))
        if reply.stop == "done" and (ruling := _ruling(words)):
            return Finding(passed=ruling.passed, output=scene.shown(ruling.reason), judgement=True)
        said = Turn("assistant", [Prose(text=words.strip() or "…")])
        turns = [*turns, said, Turn("user", [Prose(text=prompt("judge_repair"))])]
    return Finding(passed=False, output="The judge gave no ruling that could be read.", judgement=True)


def _ruling(words: str) -> _Ruling | None:
    try:
        return _Ruling.model_validate(output_of(words))
    except ValueError:
        return None
