"""What a call of a self-written tool, an MCP call and a search cost. `python -m benchmarks.further_tools`"""

import statistics
import tempfile
import time
from pathlib import Path

from perdure.models.conversation import ToolSpec
from perdure.tools.search import ranked
from tests.catalog.helpers import create, odd_server, use
from tests.harness.messages_api import MessagesApi, call
from tests.harness.service import Service

CALLS = 25


def main():
    about = "Looks up field {} of a customer record in the sales database, and returns it with its history of changes."
    specs = [ToolSpec(name=f"crm__get_{n}", description=about.format(n), input_schema={}) for n in range(1000)]
    started = time.process_time()
    ranked("history of a customer field", specs)
    print(f"a search of 1,000 tools: {1000 * (time.process_time() - started):.0f} ms of CPU")

    with (
        tempfile.TemporaryDirectory() as folder,
        MessagesApi() as model,
        Service(folder, ANTHROPIC_BASE_URL=model.url, ANTHROPIC_API_KEY=model.key) as service,
    ):
        service.start()
        steps = [create("square", "def square(n: int) -> int: return n * n", ({"n": 2}, 4))]
        for n in range(CALLS):  # In turn, so that a loaded machine slows each alike.
            steps += use("square", n=n), use("odd__echo", text=str(n)), call("bash", command=f"seq {n}")
        agent = service.agent(mcp_servers={"odd": odd_server(Path(folder) / "odd")})
        acts = service.journal(service.run(model.script(*steps), agent=agent)["id"], "act")
        assert all(act["ok"] for act in acts)
        for tool in ("square", "odd__echo", "bash"):
            spent = [1000 * act["seconds"] for act in acts if act["tool"] == tool]
            print(
                f"{tool}, from decision to result: median {statistics.median(spent):.0f} ms, least {min(spent):.0f} ms"
            )


if __name__ == "__main__":
    main()
