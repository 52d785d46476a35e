"""Examine a claim of completion."""

from collections.abc import Mapping
from dataclasses import dataclass

from perdure.checks.looking import look
from perdure.checks.scene import Scene
from perdure.schema.checks import Change, Check, Finding


@dataclass(frozen=True, slots=True)
class Examination:
    findings: dict[str, Finding]
    changes: list[Change]
    passes_as_is: bool
    """All these checks pass on the real workspace."""


async def record(scene: Scene) -> None:
    """Note what judges the job."""


async def examine(checks: Mapping[str, Check], scene: Scene) -> Examination:
    findings = {key: await look(check, scene) for key, check in checks.items()}
    return Examination(findings, [], all(finding.passed for finding in findings.values()))
