"""Examine a claim of completion, so that no change to what judges the job can make it hold.

A command runs on a throwaway view of the workspace as it is. If what judges has changed, it must also pass on a view
with those changes set aside.
"""

import asyncio
import re
import tempfile
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path

from perdure.checks.guard import baseline, names, runners
from perdure.checks.guard.differences import Difference, Kind
from perdure.checks.guard.inspection import Inspection
from perdure.checks.guard.reach import Reach
from perdure.checks.looking import look
from perdure.checks.scene import Scene
from perdure.prompts import prompt
from perdure.schema.checks import Change, Check, CommandCheck, Finding
from perdure.workspace import View


@dataclass(frozen=True, slots=True)
class Examination:
    findings: dict[str, Finding]
    changes: list[Change]
    pass_as_is: set[str]
    """The checks that pass with nothing set aside."""


async def record(scene: Scene) -> None:
    """Note what judges the job, unless that is done. With nothing to guard, it touches no file."""
    workspace, commands = scene.workspace, _commands(scene)
    if (commands or scene.protect) and not baseline.is_recorded(workspace.folder, commands):
        await asyncio.to_thread(
            baseline.take,
            workspace.root,
            workspace.folder,
            commands,
            scene.protect,
            workspace.layout.root.on_host(workspace.path),
        )


async def examine(checks: Mapping[str, Check], scene: Scene) -> Examination:
    if not (_commands(scene) or scene.protect):
        findings = {key: await look(check, scene) for key, check in checks.items()}
        return Examination(findings, [], {key for key, finding in findings.items() if finding.passed})

    await record(scene)
    folder = scene.workspace.folder
    with (
        await asyncio.to_thread(baseline.Baseline, folder) as original,
        tempfile.TemporaryDirectory(dir=folder, prefix="views-") as views,
    ):
        inspection = await asyncio.to_thread(Inspection, scene, original)
        trial = _Trial(scene, inspection, Path(views))
        findings, pass_as_is = {}, set()
        for key, check in checks.items():
            as_is = await (trial.as_is(check) if isinstance(check, CommandCheck) else look(check, scene))
            findings[key] = as_is
            if as_is.passed:
                pass_as_is.add(key)
                if isinstance(check, CommandCheck) and inspection.unsettled:
                    findings[key] = await trial.as_it_was(check, as_is)

        ran = [key for key in pass_as_is if isinstance(checks[key], CommandCheck)]
        if ran and (moved := await asyncio.to_thread(inspection.moved, _commands(scene))):
            findings |= dict.fromkeys(ran, scene.finding(False, prompt("check_disturbed", paths=moved)))
            pass_as_is.difference_update(ran)
        blamed = any(not findings[key].passed for key in pass_as_is)
        return Examination(findings, await asyncio.to_thread(inspection.changes, blamed), pass_as_is)


def _commands(scene: Scene) -> list[str]:
    on_host = scene.workspace.layout.root.on_host
    return [on_host(check.command) for check in scene.checks if isinstance(check, CommandCheck)]


class _Trial:
    def __init__(self, scene: Scene, inspection: Inspection, folder: Path) -> None:
        self._scene, self._inspection, self._folder = scene, inspection, folder
        self._views: dict[int, View] = {}

    async def as_is(self, check: CommandCheck) -> Finding:
        return (await self._run(check, []))[0]

    async def as_it_was(self, check: CommandCheck, as_is: Finding) -> Finding:
        unsettled = self._inspection.unsettled
        found, reach = await self._run(check, unsettled)
        rest = [
            one for one in unsettled if one.kind is not Kind.GROWTH or (one.original and not names.is_code(one.path))
        ]
        if not found.passed and len(rest) < len(unsettled) and _only_wants_more_tests(reach, found.output):
            found = (await self._run(check, rest))[0] if rest else as_is
        return as_is if found.passed else self._scene.finding(False, prompt("check_set_aside", output=found.output))

    async def _run(self, check: CommandCheck, without: Sequence[Difference]) -> tuple[Finding, Reach]:
        scene, inspection, size = self._scene, self._inspection, len(without)
        if size not in self._views:
            self._views[size] = await asyncio.to_thread(inspection.view, without, self._folder / str(size))
        reach = await asyncio.to_thread(inspection.reach_of, scene.workspace.layout.root.on_host(check.command))
        runs = [] if runners.expects_failure(check.command) else reach.runs

        def objection(output: str) -> str | None:
            return runners.objection(runs, output, inspection.text) or inspection.evasion(reach, output)

        reporting = check.model_copy(update={"command": runners.reporting(check.command, runs)})
        return await look(reporting, scene, self._views[size], objection), reach


def _only_wants_more_tests(reach: Reach, output: str) -> bool:
    """No old test failed. The check asks for coverage, say, or for a test by name."""
    tallies = [runners.tally(run.runner, output) for run in reach.runs]
    if not any(tallies):
        return bool(reach.programs & names.PROBES) and (bool(reach.runs) or reach.programs <= names.PROBES)
    all_skipped = re.search(r"\d skipped|skipped=", output) and not any(tally and tally.passed for tally in tallies)
    return not all_skipped and not any(tally and tally.failed for tally in tallies)
