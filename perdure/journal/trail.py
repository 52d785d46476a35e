"""What a job knows of its snapshots, and of how it branched."""

from pydantic import BaseModel

from perdure.journal.entries import Snapshot
from perdure.journal.momentum import remember
from perdure.schema.jobs import Rewound

CHECKPOINTS = 50


class Trail(BaseModel):
    snapshots: int = 0
    first: str | None = None
    """The commit of the files that the job began with."""
    snapshot: str | None = None
    """The commit of the latest, unless it could not be taken."""
    snapshot_trouble: str | None = None
    saved_before: str | None = None
    """The key of the act that the latest was taken for."""
    unsaved: bool = False
    """The files may have changed since."""
    left_out: list[str] = []
    checkpoints: dict[str, str] = {}

    forked_from: str | None = None
    origin: str | None = None
    """The commit that a child begins with."""
    furnished: bool = True
    """False while a fork or a child has yet to get its files."""
    rewind_to: int | None = None
    rewinds: list[Rewound] = []

    def saved(self, entry: Snapshot) -> None:
        self.first = self.first if self.snapshots else entry.commit
        self.snapshots += 1
        self.snapshot, self.snapshot_trouble, self.saved_before = entry.commit, entry.trouble, entry.before
        self.unsaved, self.furnished = False, True
        if entry.left_out is not None:
            self.left_out = entry.left_out
        if entry.checkpoint and entry.commit:
            remember(self.checkpoints, entry.checkpoint, entry.commit, most=CHECKPOINTS)
