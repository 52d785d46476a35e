"""Make the agent `inbox`: it may read and label mail, and must ask before it sends or deletes any."""

import asyncio
import sys
from pathlib import Path

from perdure.client import Client

SERVER = Path(__file__).resolve().with_name("mail_server.py")


async def main(mailbox: str, *options: str) -> None:
    mail = {
        "command": sys.executable,
        "args": [str(SERVER), str(Path(mailbox).resolve()), *options],
        "tools": {
            "list_*": {"repeat": "reads"},
            "read_message": {"repeat": "reads"},
            "label_messages": {"repeat": "idempotent"},
        },
    }
    policy = [
        *({"tool": f"mail__{name}", "action": "allow"} for name in ("list_*", "read_message", "label_messages")),
        {"tool": "mail__*", "action": "ask"},  # A tool that the server gains later is gated too.
    ]
    async with Client() as client:
        await client.agents.put("inbox", mcp_servers={"mail": mail}, policy=policy)
    print("Agent inbox is set.")


if len(sys.argv) < 2:
    sys.exit("usage: connect.py MAILBOX [--send-seconds N]")
asyncio.run(main(*sys.argv[1:]))
