"""Stopping the command under way when a person says so, and nothing else that the job has started."""

import asyncio
import shlex

from perdure.errors import ToolError
from perdure.workspace import Workspace
from perdure.workspace.runner.claims import call_id

PATIENCE = 3


async def stop_command(workspace: Workspace, key: str) -> None:
    """Whatever a command starts has its key in its environment. If that does not end it, the sandbox goes."""
    if not await workspace.running(call_id(key)):
        return
    mark = shlex.quote(f"PERDURE_CALL_ID={key}")
    kill = f"for _ in 1 2 3; do grep -lszxF {mark} /proc/[0-9]*/environ | cut -d/ -f3 | xargs -r kill -KILL; done"
    try:
        await workspace.act(f"{key}-stop", "start", command=kill, env={}, secrets={})
        await asyncio.wait_for(workspace.ended(call_id(key)), PATIENCE)
    except (TimeoutError, ToolError):
        await workspace.stop()
