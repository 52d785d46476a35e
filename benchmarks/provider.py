"""A Messages API that costs next to nothing, and times its callers.

A goal holds an order: `<<ID TOOL STEPS SECONDS>>` is STEPS calls of TOOL, each after SECONDS of thought.
"""

import asyncio
import json
import re
import subprocess
import sys
import time
import uuid
from collections import defaultdict
from contextlib import contextmanager
from itertools import pairwise

ORDER = re.compile(rb"<<(\w+) (\w+) (\d+) ([\d.]+)>>")
ARGUMENTS = {
    "read": lambda step: {"path": f"{step}.txt"},
    "write": lambda step: {"path": f"{step}.txt", "content": f"step {step}\n"},
    "bash": lambda step: {"command": f"echo {step} | sha1sum"},
}

moments = defaultdict(list)
"""By run: when each request came, and when its reply went."""
served = defaultdict(int)


def order(tool="read", steps=0, seconds=0.0):
    """A run's id, and its goal."""
    run = uuid.uuid4().hex
    return run, f"<<{run} {tool} {steps} {seconds}>>"


def turnarounds(times):
    """The milliseconds from each reply to the same run's next request."""
    return [1000 * (asked - answered) for (_, answered), (asked, _) in pairwise(times)]


@contextmanager
def serving(port):
    options = ["--port", str(port), "--lifespan", "off", "--log-level", "error", "--timeout-keep-alive", "600"]
    with subprocess.Popen([sys.executable, "-m", "uvicorn", "benchmarks.provider:app", *options]) as server:
        try:
            yield f"http://127.0.0.1:{port}"
        finally:
            server.terminate()


def _message(run, tool, steps, size, has_tools):
    step = served[run]
    served[run] += has_tools
    if has_tools and step < steps:
        call = {"type": "tool_use", "id": f"toolu_{run[:12]}{step}", "name": tool, "input": ARGUMENTS[tool](step)}
        content, stop = call, "tool_use"
    else:
        content, stop = {"type": "text", "text": "Finished."}, "end_turn"
    usage = {"input_tokens": size // 4, "output_tokens": 16}
    return {"id": f"msg_{step}", "type": "message", "role": "assistant", "model": "claude-sonnet-5-5"} | {
        "content": [content],
        "stop_reason": stop,
        "usage": usage,
    }


def _stream(message):
    (block,) = message["content"]
    if block["type"] == "text":
        empty, delta = {"text": ""}, {"type": "text_delta", "text": block["text"]}
    else:
        empty, delta = {"input": {}}, {"type": "input_json_delta", "partial_json": json.dumps(block["input"])}
    events = {
        "message_start": {"message": message | {"content": [], "stop_reason": None}},
        "content_block_start": {"index": 0, "content_block": block | empty},
        "content_block_delta": {"index": 0, "delta": delta},
        "content_block_stop": {"index": 0},
        "message_delta": {"delta": {"stop_reason": message["stop_reason"]}, "usage": {"output_tokens": 16}},
        "message_stop": {},
    }
    return "".join(f"event: {kind}\ndata: {json.dumps({'type': kind} | event)}\n\n" for kind, event in events.items())


async def app(scope, receive, send):
    chunks = [await receive()]
    while chunks[-1].get("more_body"):
        chunks.append(await receive())
    body, asked = b"".join(chunk.get("body", b"") for chunk in chunks), time.time()
    status, kind, text = 200, "application/json", json.dumps(moments.get(scope["path"].rpartition("/")[2], []))
    if found := ORDER.search(body):
        run, tool, steps, seconds = (group.decode() for group in found.groups())
        await asyncio.sleep(float(seconds))
        message = _message(run, tool, int(steps), len(body), b'"tools"' in body)
        streams = re.search(rb'"stream":\s*true', body)
        kind, text = ("text/event-stream", _stream(message)) if streams else (kind, json.dumps(message))
        moments[run].append((asked, time.time()))
    elif not scope["path"].startswith("/moments/"):
        status, text = 404, json.dumps({"type": "error", "error": {"type": "not_found_error", "message": "No."}})
    data = text.encode()
    headers = [(b"content-type", kind.encode()), (b"content-length", b"%d" % len(data))]
    await send({"type": "http.response.start", "status": status, "headers": headers})
    await send({"type": "http.response.body", "body": data})
