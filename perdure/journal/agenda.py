"""What a job must achieve: its checks and items, and what was last found of each."""

from collections.abc import Iterator
from typing import Literal

from pydantic import BaseModel

from perdure.journal.entries import PlanStep
from perdure.schema.checks import Change, Check, Finding
from perdure.schema.jobs import CheckReport, Deferral, Item, ItemSpec


class Task(BaseModel):
    """An operator's item, or a step of the agent's own plan."""

    id: str
    title: str
    source: Literal["operator", "agent"]
    checks: list[Check]
    done: bool = False
    """The agent's word, which closes only a step of its own that has no checks."""
    deferral: Deferral | None = None

    def numbered(self) -> dict[str, Check]:
        return {f"{self.id}.{number}": check for number, check in enumerate(self.checks, 1)}


class Agenda(BaseModel):
    checks: dict[str, Check] = {}
    items: list[Task] = []
    plan: list[Task] = []
    findings: dict[str, Finding] = {}
    changes: list[Change] = []

    def add_item(self, item: ItemSpec) -> None:
        self.items.append(Task(id=str(len(self.items) + 1), title=item.title, source="operator", checks=item.checks))

    def replan(self, steps: list[PlanStep]) -> None:
        before = {key: check for task in self.plan for key, check in task.numbered().items()}
        self.plan = [Task(id=f"p{n}", source="agent", **dict(step)) for n, step in enumerate(steps, 1)]
        after = {key: check for task in self.plan for key, check in task.numbered().items()}
        for key, check in before.items():
            if after.get(key) != check:
                self.findings.pop(key, None)

    def tasks(self) -> Iterator[Task]:
        yield from self.items
        yield from self.plan

    def operator_checks(self) -> dict[str, Check]:
        return self.checks | {key: check for item in self.items for key, check in item.numbered().items()}

    def binding_checks(self) -> dict[str, Check]:
        """Those that must pass for the job to end."""
        excused = {key for item in self.items if item.deferral for key in item.numbered()}
        return {key: check for key, check in self.operator_checks().items() if key not in excused}

    def passed(self, key: str) -> bool:
        return key in self.findings and self.findings[key].passed

    def status(self, task: Task) -> Literal["open", "passed", "deferred"]:
        if all(map(self.passed, task.numbered())) if task.checks else task.done:
            return "passed"
        return "deferred" if task.deferral else "open"

    def report_checks(self, checks: dict[str, Check]) -> list[CheckReport]:
        return [
            CheckReport.model_validate(check.model_dump(mode="json", by_alias=True) | dict(self.findings.get(key, {})))
            for key, check in checks.items()
        ]

    def report_items(self) -> list[Item]:
        return [
            Item(
                id=task.id,
                title=task.title,
                source=task.source,
                status=self.status(task),
                checks=self.report_checks(task.numbered()),
                deferral=task.deferral,
            )
            for task in self.tasks()
        ]
