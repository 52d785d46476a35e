"""Checking that what is stored of a job is whole: its hash chain, its blobs and its snapshots."""

import hashlib
from collections.abc import AsyncIterator

from perdure.branches.points import snapshots_of
from perdure.errors import Conflict, NotFound
from perdure.journal.chain import ROOT, first_break
from perdure.journal.entries import ENTRY, Act, Observe, Snapshot
from perdure.schema.branches import Integrity
from perdure.store import Session, branches, journal

BATCH = 2000


async def examine(session: Session, job: str, host: str) -> Integrity:
    """Snapshots are checked only where they are on this `host`."""
    site = await branches.site(session, job)
    faults, blobs, commits, seq, parent = [], set[str](), set[str](), 0, ROOT
    while seq < site.head and (links := await journal.read(session, job, seq, min(BATCH, site.head - seq))):
        if broken := first_break(links, parent):
            return Integrity(job=job, entries=site.head, faults=[f"entry {broken} was altered, or follows a gap"])
        seq, parent = links[-1].seq, links[-1].hash
        for link in links:
            if '"blob"' in link.body and isinstance(entry := ENTRY.validate_json(link.body), Act | Observe):
                blobs.update(image.blob for image in entry.images)
            elif link.kind == "snapshot" and (commit := Snapshot.model_validate_json(link.body).commit):
                commits.add(commit)
    if (seq, parent) != (site.head, site.hash):
        faults.append(f"the journal ends at entry {seq}, not with the entry {site.head} that the job last wrote")
    faults += [fault async for fault in _blob_faults(session, job, blobs)]
    if commits and site.host == host:
        try:
            listed = "\n".join(commits).encode() + b"\n"
            await (await snapshots_of(session, job)).git(
                "rev-list", "--quiet", "--verify-objects", "--stdin", given=listed
            )
        except Conflict as error:
            faults.append(str(error))
    return Integrity(job=job, entries=site.head, faults=faults)


async def _blob_faults(session: Session, job: str, blobs: set[str]) -> AsyncIterator[str]:
    for sha256 in sorted(blobs):
        try:
            if hashlib.sha256(await journal.blob(session, job, sha256)).hexdigest() != sha256:
                yield f"blob {sha256} was altered"
        except NotFound:
            yield f"blob {sha256} is missing"
