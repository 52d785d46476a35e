"""The briefing's precheck (`changed`) and its check (`cited`)."""

import hashlib
import json
import sys
from pathlib import Path
from urllib.request import urlopen

STATE = Path("seen.json")


def digest(source):
    """None if it cannot be reached."""
    try:
        data = urlopen(source, timeout=30).read() if "://" in source else Path(source).read_bytes()
    except OSError:
        return None
    return hashlib.sha256(data).hexdigest()


def news(state):
    found, reported = state["found"], state["reported"]
    return {source: now for source, now in found.items() if now is None or now != reported.get(source)}


def changed():
    state = json.loads(STATE.read_text()) if STATE.exists() else {"reported": {}, "found": {}, "briefing": None}
    # A change counts as reported only once a briefing has followed it, so a run that fails loses no news.
    if digest("briefing.md") != state["briefing"]:
        state["reported"] = state["found"]
    lines = (line.strip() for line in Path("sources.txt").read_text("utf-8-sig").splitlines())
    state["found"] = {source: digest(source) for source in lines if source and not source.startswith("#")}
    state["briefing"] = digest("briefing.md")
    STATE.write_text(json.dumps(state))
    for source, now in news(state).items():
        print("changed:" if now else "unreachable:", source)
    return not state["found"].items() <= state["reported"].items()


def cited():
    state = json.loads(STATE.read_text())
    if digest("briefing.md") == state["briefing"]:
        print("briefing.md has not been written in this run")
        return False
    missing = [source for source in news(state) if source not in Path("briefing.md").read_text()]
    for source in missing:
        print("briefing.md does not mention", source)
    return not missing


if __name__ == "__main__":
    try:
        sys.exit(0 if {"changed": changed, "cited": cited}[sys.argv[1]]() else 1)
    except Exception as error:  # Python would exit with 1, which means "nothing new".
        print(repr(error))
        sys.exit(2)
