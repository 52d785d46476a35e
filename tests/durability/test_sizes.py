"""Long jobs, large results and broken streams: what grows, and what must not."""

import json
import re

from tests.durability.evidence import lines
from tests.harness.messages_api import broken_stream, call, content, flaky, say


def test_300_results_of_5_kb_leave_history_small_and_the_journal_linear(service, model, tmp_path):
    for number in range(300):
        (tmp_path / f"{number}.txt").write_text(f"{number:04} " * 1000)
    script = model.script(*(call("read", path=f"{number}.txt") for number in range(300)), keep=False)
    job = service.run(script, workspace=tmp_path, budget={"usd": 1000, "tokens": 10**9})
    assert (job["status"], job["cycles"]) == ("done", 301)
    assert len(json.dumps(script.requests[-1])) > 4 * 200_000

    described = service.temporal("workflow", "describe", f"--workflow-id={job['workflow_id']}", "--output=json")
    assert int(json.loads(described.stdout)["workflowExecutionInfo"]["historySizeBytes"]) < 200_000
    journal = service.journal(job["id"])
    early, late = (sum(len(json.dumps(e)) for e in journal if 0 < e["cycle"] - start <= 90) for start in (10, 200))
    assert 90 * 5000 < late < early * 1.05


def test_a_command_that_prints_5_mb_runs_once_and_the_rest_can_be_fetched(service, model):
    def reply(request):
        if request.turn == 0:
            return call("bash", command="echo x >> effects; seq 1000000 1650000")
        if request.turn == 1:
            assert len(request.last_text) < 50_000
            whole = re.search(r"/run/perdure/output/\w+\.log", request.last_text)[0]
            return call("bash", command=f"grep -x 1300000 {whole}")
        return say(request.last_text)

    job = service.run(model.script(reply))
    assert job["result"].startswith("1300000\n") and lines(job) == ["x"]


def test_a_viewer_that_reconnects_sees_each_step_once_though_the_models_stream_broke_twice(service, model):
    step = call("bash", command="echo x >> effects")
    last = content({"type": "text", "text": "done", "a_field_of_next_year": {"nested": [1]}})
    job = service.submit(model.script(flaky(broken_stream(step), broken_stream(step, cleanly=False), then=step), last))

    def watch(after, most):
        with service.http.stream("GET", f"/v1/jobs/{job}/events", headers={"Last-Event-ID": str(after)}) as stream:
            entries = (json.loads(line[6:]) for line in stream.iter_lines() if line.startswith("data: "))
            return [entry for _, entry in zip(range(most), entries, strict=False)]

    seen = []
    while more := watch(len(seen), 7):
        seen += more
    assert seen == service.journal(job)
    assert [entry["kind"] for entry in seen].count("decide") == 2 and lines(service.job(job)) == ["x"]
