"""Signing ledger entries, and refusing those that their signatures do not bear out."""

import json
from collections.abc import Iterable

from cryptography.exceptions import InvalidSignature
from cryptography.hazmat.primitives.asymmetric.ed25519 import Ed25519PrivateKey, Ed25519PublicKey

from perdure.errors import Conflict
from perdure.schema.teams import AgentKey, LedgerEntry


def public(private: Ed25519PrivateKey) -> str:
    return private.public_key().public_bytes_raw().hex()


def endorse(service: Ed25519PrivateKey, agent: str, key: str) -> str:
    return service.sign(f"{agent} {key}".encode()).hex()


def sign(entry: LedgerEntry, private: Ed25519PrivateKey) -> LedgerEntry:
    entry = entry.model_copy(update={"key": public(private)})
    return entry.model_copy(update={"signature": private.sign(_signed_part(entry)).hex()})


def verify(entries: Iterable[LedgerEntry], team: str, keys: Iterable[AgentKey], service: str, *, whole: bool) -> None:
    """Each writer's entries must be in order with no gap, and signed by a key of theirs that was then in force.

    Unless they are the `whole` ledger, a writer's may begin anywhere.
    """
    endorsed = {(k.agent, k.key): k for k in keys if _is_signed(service, k.endorsement, f"{k.agent} {k.key}".encode())}
    counts: dict[str, int] = {}
    for entry in entries:
        counts[entry.writer] = counts.get(entry.writer, 0 if whole else entry.seq - 1) + 1
        key = endorsed.get((entry.writer, entry.key))
        if key is None:
            fault = "its key is not one that the service endorsed for its writer"
        elif entry.team != team or not _is_signed(entry.key, entry.signature, _signed_part(entry)):
            fault = "it is not what was signed"
        elif key.revoked_at and entry.at > key.revoked_at:
            fault = "its key had been revoked"
        elif entry.seq != counts[entry.writer]:
            fault = "an earlier entry of its writer's is missing or doubled"
        else:
            continue
        raise Conflict(f"entry {entry.seq} of {entry.writer} in the ledger of team {team} is refused: {fault}")


def _signed_part(entry: LedgerEntry) -> bytes:
    return json.dumps(entry.model_dump(mode="json", exclude={"signature"}), sort_keys=True).encode()


def _is_signed(key: str, signature: str, data: bytes) -> bool:
    try:
        Ed25519PublicKey.from_public_bytes(bytes.fromhex(key)).verify(bytes.fromhex(signature), data)
    except (InvalidSignature, ValueError):
        return False
    return True
