import asyncio
import secrets
from datetime import UTC, datetime

from perdure.store import Database
from tests.harness.service import eventually

YEARLY = "0 0 1 7 *"


class Timetable:
    """One schedule of a service."""

    def __init__(self, service, name=None):
        self.service, self.name = service, name or f"s-{secrets.token_hex(4)}"
        self.path = f"/v1/schedules/{self.name}"

    def put(self, script, job=None, **fields):
        timing = {} if fields.keys() & {"cron", "every_seconds"} else {"cron": YEARLY}
        job = {"goal": getattr(script, "goal", script), **(job or {})}
        return self.service.put(self.path, {"job": job, **timing, **fields})

    def get(self):
        return self.service.get(self.path)

    def do(self, verb, **body):
        return self.service.post(f"{self.path}/{verb}", body or None)

    def run(self):
        return self.service.wait(self.do("run")["job"])

    def history(self, *statuses):
        """Oldest first."""
        items = reversed(self.service.get(f"{self.path}/history", limit=10_000)["items"])
        return [firing for firing in items if not statuses or firing["status"] in statuses]

    def until(self, count, *statuses):
        return eventually(lambda: len(found := self.history(*statuses)) >= count and found)

    def notify(self, receiver, **fields):
        return self.service.put(f"/v1/notifiers/{self.name}", {"url": receiver.url, "schedule": self.name} | fields)

    def sleep_through(self, first):
        """Leave the schedule as an outage since `first` would, and have Temporal look at it."""
        sql(self.service, "UPDATE schedules SET next_at = $2 WHERE name = $1", self.name, first)
        ring = ("--type=RingWorkflow", "--task-queue=perdure", f'--input="{self.name}"')
        assert self.service.temporal("workflow", "execute", *ring).returncode == 0


def sql(service, query, *arguments):
    async def ask():
        database = await Database.open(service.addresses.database_url)
        try:
            return await database.fetch(query, *arguments)
        finally:
            await database.close()

    return asyncio.run(ask())


def this_minute():
    return datetime.now(UTC).replace(second=0, microsecond=0)


def daily_at(moment):
    return f"{moment.minute} {moment.hour} * * *"
