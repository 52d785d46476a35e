"""Run one code check."""

import asyncio
import hashlib
import json
import os
from collections.abc import Callable
from typing import IO, Any

import regex
from jsonpointer import JsonPointerException, resolve_pointer

from perdure.checks.output import REGEX_SECONDS, mismatches
from perdure.checks.scene import Scene
from perdure.errors import ToolError
from perdure.extensions.probes import run_probe
from perdure.prompts import prompt
from perdure.schema import checks
from perdure.schema.checks import Check, Finding
from perdure.workspace import View

SMALL = 256 * 1024
"""Bytes. A file up to this size is read on the event loop, since a thread would cost more than the work."""
SEARCH_LIMIT = 64 * 1024 * 1024
HASH_LIMIT = 4 * 1024**3
HTTP_SECONDS = 30


Objection = Callable[[str], str | None]
"""From a command's output, why its exit code of 0 is not to be believed."""


async def look(check: Check, scene: Scene, view: View | None = None, objection: Objection | None = None) -> Finding:
    """A target that is missing or unreadable is a failed check, not an error. No check writes to the workspace."""
    try:
        match check:
            case checks.CommandCheck():
                return await _command(check, scene, view or View(), objection)
            case checks.FileExistsCheck() | checks.FileContainsCheck():
                return await _file(check, scene)
            case checks.HttpCheck():
                return await _http(check, scene)
            case checks.WorldCheck():
                world = scene.surroundings
                return await world.look(check) if world else scene.finding(False, "The job has no world.")
            case checks.OutputCheck():
                return await asyncio.to_thread(_output, check, scene)
            case checks.ExtensionCheck():
                found = await run_probe(check, scene)
                return (
                    scene.finding(found, "") if isinstance(found, bool) else scene.finding(found.passed, found.output)
                )
    except TimeoutError:
        return scene.finding(False, "The check ran out of time.")
    except (ToolError, OSError, regex.error) as error:
        return scene.finding(False, str(error))
    raise TypeError(f"code cannot decide a {check.kind} check")


async def _command(check: checks.CommandCheck, scene: Scene, view: View, objection: Objection | None) -> Finding:
    ran = await scene.workspace.run_apart(check.command, timeout=check.timeout, view=view, env=scene.secrets)
    if ran.timed_out:
        return scene.finding(False, prompt("check_timed_out", output=ran.output, seconds=check.timeout))
    if ran.exit_code == 0 and objection and (reason := await asyncio.to_thread(objection, ran.output)):
        return scene.finding(False, prompt("check_objection", output=ran.output, objection=reason))
    return scene.finding(ran.exit_code == 0, ran.output)


async def _file(check: checks.FileExistsCheck | checks.FileContainsCheck, scene: Scene) -> Finding:
    with scene.workspace.open(check.path) as file:
        size = os.fstat(file.fileno()).st_size
        if isinstance(check, checks.FileExistsCheck):
            slow = size > SMALL and bool(check.sha256)
            found = await asyncio.to_thread(_exists, check, file, size) if slow else _exists(check, file, size)
        else:
            slow = size > SMALL or bool(check.regex)
            found = await asyncio.to_thread(_contains, check, file, size) if slow else _contains(check, file, size)
    return scene.finding(found[0], f"{check.path} {found[1]}.")


def _exists(check: checks.FileExistsCheck, file: IO[bytes], size: int) -> tuple[bool, str]:
    if size < check.min_bytes:
        return False, f"has {size:,} bytes, and needs at least {check.min_bytes:,}"
    if check.sha256:
        if size > HASH_LIMIT:
            return False, f"has {size:,} bytes, and at most {HASH_LIMIT:,} are hashed"
        digest = hashlib.sha256()
        while block := file.read(SMALL):
            digest.update(block)
        if digest.hexdigest() != check.sha256:
            return False, f"holds other bytes than expected ({size:,} of them)"
    return True, f"has {size:,} bytes"


def _contains(check: checks.FileContainsCheck, file: IO[bytes], size: int) -> tuple[bool, str]:
    text = file.read(min(size, SEARCH_LIMIT)).decode("utf-8-sig", "replace").replace("\r\n", "\n")
    if check.text is not None:
        found = check.text.removeprefix("\ufeff").replace("\r\n", "\n") in text
    else:
        try:
            found = bool(regex.search(check.regex or "", text, regex.MULTILINE, timeout=REGEX_SECONDS, concurrent=True))
        except TimeoutError:
            return False, f"could not be searched: the regular expression ran for over {REGEX_SECONDS} s"
    if found:
        return True, "contains it"
    if "\x00" in text[:100]:
        return False, "does not contain it, and is not UTF-8 text"
    return False, "does not contain it" + (f" in its first {SEARCH_LIMIT:,} bytes" if size > SEARCH_LIMIT else "")


async def _http(check: checks.HttpCheck, scene: Scene) -> Finding:
    fetched = await scene.workspace.get(check.url, timeout=HTTP_SECONDS)
    faults = [] if fetched.status == check.status else [f"Expected status {check.status}."]
    if check.json_at:
        try:
            body = json.loads(fetched.body)
            faults += [fault for at, value in check.json_at.items() if (fault := _differs(body, at, value))]
        except (ValueError, RecursionError):
            faults.append("The body is not JSON.")
    shown = scene.shown(fetched.body.decode(errors="replace"), 2000)
    return scene.finding(not faults, "\n".join([*faults, f"Status {fetched.status}: {shown}"]))


def _differs(body: Any, pointer: str, expected: Any) -> str | None:
    try:
        found = resolve_pointer(body, pointer)
    except JsonPointerException:
        return f"The body has nothing at {pointer}."
    # Python holds that True == 1.
    if found != expected or isinstance(found, bool) != isinstance(expected, bool):
        return f"Expected {json.dumps(expected)} at {pointer or 'the root'}."
    return None


def _output(check: checks.OutputCheck, scene: Scene) -> Finding:
    try:
        faults = mismatches(scene.result, check.json_schema)
    except ValueError:
        faults = ["The final message holds no JSON. Answer with the JSON alone."]
    except RecursionError:
        faults = ["The result, or the schema's references, nest too deeply."]
    return scene.finding(not faults, "\n".join(faults) or "The result matches the schema.")
