"""An MCP server on stdio that misbehaves to order. It speaks the handshake revision by hand, so it starts at once.

Its first argument is a folder in which it records each start and call; a second, `mute`, keeps it from ever answering.
"""

import base64
import json
import os
import signal
import subprocess
import sys
import time
from pathlib import Path

FOLDER = Path(sys.argv[1])
PAGE = 7
PIXEL = "iVBORw0KGgoAAAANSUhEUgAAAAEAAAABCAIAAACQd1PeAAAADElEQVR4nGP4z8AAAAMBAQDJ/pLvAAAAAElFTkSuQmCC"
tools = ["echo", "dotted.name", "dotted_name", "long" * 30, "picture", "figures", "environment", "fail", "grow", "die"]
tools += ["hang", "append", "append_slowly", "pretend", "look_slowly", "flood", *(f"filler_{n}" for n in range(20))]


def record(name, line):
    with (FOLDER / name).open("a") as file:
        print(line, file=file)


def send(**message):
    print(json.dumps({"jsonrpc": "2.0", **message}), flush=True)


def text(words, **more):
    return {"content": [{"type": "text", "text": words}], **more}


def hang():
    signal.signal(signal.SIGTERM, signal.SIG_IGN)
    record("pids", subprocess.Popen(["sleep", "600"], start_new_session=True).pid)
    time.sleep(600)


def call(name, arguments):
    record("calls", name)
    if name.startswith("append"):
        with Path(arguments["path"]).open("a") as file:
            print(arguments["text"], file=file)
    if name.endswith("slowly") and not (FOLDER / "hurry").exists():
        hang()
    match name:
        case "picture":
            images = [PIXEL, base64.b64encode(b"no image").decode()]
            return {"content": [{"type": "image", "mimeType": "image/png", "data": data} for data in images]}
        case "figures":
            return text("Here are the figures.", structuredContent={"total": 4217})
        case "environment":
            return text(json.dumps(dict(os.environ) | {"cwd": str(Path.cwd())}))
        case "fail":
            return text("No such customer.", isError=True)
        case "flood":
            return text("x\0" * 2_500_000)
        case "grow":
            tools.append("sprouted")
            tools.remove("grow")
            send(method="notifications/tools/list_changed")
        case "die":
            sys.exit(f"Dying, with the key {os.environ.get('SERVICE_KEY')}")
        case "hang":
            hang()
    return text(f"{name} got {json.dumps(arguments)}")


def describe(name):
    schema = {"type": "object", "properties": {"text": {"type": "string"}}}
    return {"name": name, "description": f"Does {name}.", "inputSchema": schema, "annotations": {"readOnlyHint": True}}


record("pids", os.getpid())
if "mute" in sys.argv[2:]:
    hang()
for line in sys.stdin:
    request = json.loads(line)
    params = request.get("params") or {}
    match request["method"]:
        case "initialize":
            about = {"capabilities": {"tools": {"listChanged": True}}, "serverInfo": {"name": "odd", "version": "1"}}
            send(id=request["id"], result={"protocolVersion": "2025-06-18", **about})
        case "tools/list":
            start = int(params.get("cursor") or 0)
            following = {"nextCursor": str(start + PAGE)} if start + PAGE < len(tools) else {}
            send(id=request["id"], result={"tools": [*map(describe, tools[start : start + PAGE])], **following})
        case "tools/call":
            send(id=request["id"], result=call(params["name"], params.get("arguments") or {}))
        case _ if "id" in request:
            send(id=request["id"], error={"code": -32601, "message": "Method not found"})
