"""How long a job stands still when its worker is killed, frozen or drained. `python -m benchmarks.failover`"""

import statistics
import tempfile
import time
from signal import SIGKILL, SIGSTOP, SIGTERM

from tests.harness.messages_api import MessagesApi, call, say
from tests.harness.service import Service, eventually

ROUNDS = 3


def stands_still(service, model, blow):
    """Seconds from the blow to the next model call, which only the other worker can make."""
    asked = []

    def reply(request):
        asked.append(time.monotonic())
        return say("done") if asked[-1] > struck else call("bash", command=f"sleep 1; echo {len(asked)}")

    struck = float("inf")
    victim = service.add_worker(PERDURE_SLICE_SECONDS=3600)  # One long activity, so that the job stays with it.
    job = service.submit(model.script(reply))
    eventually(lambda: asked)
    successor = service.add_worker()
    seen = len(asked)
    eventually(lambda: len(asked) > seen)
    victim.send_signal(blow)
    struck = time.monotonic()
    service.wait(job)
    for worker in (victim, successor):
        worker.kill()
    return asked[-1] - struck


def main():
    with (
        tempfile.TemporaryDirectory() as folder,
        MessagesApi() as model,
        Service(folder, ANTHROPIC_BASE_URL=model.url, ANTHROPIC_API_KEY=model.key) as service,
    ):
        service.start("--no-worker")
        for blow in (SIGKILL, SIGSTOP, SIGTERM):
            seconds = [stands_still(service, model, blow) for _ in range(ROUNDS)]
            print(f"{blow.name}: median {statistics.median(seconds):.1f} s, most {max(seconds):.1f} s", flush=True)


if __name__ == "__main__":
    main()
