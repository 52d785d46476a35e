"""Runs Schemathesis in all its phases, with the service, in a network namespace that has only loopback."""

import argparse
import json
import os
import subprocess
import sys
import tempfile
from collections import Counter
from pathlib import Path

from perdure.settings import Settings
from tests.fuzz.subjects import make_subjects
from tests.harness.messages_api import MessagesApi, say
from tests.harness.receiver import Receiver
from tests.harness.service import Service
from workers.embedded.programs import ensure_programs

CHECKS = "not_a_server_error,response_schema_conformance"
PASSES = (["--phases", "examples,coverage,fuzzing"], ["--phases", "stateful", "--max-time", "60"])
"""Without a time of its own, the stateful phase stops after a dozen scenarios."""


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("schemathesis", type=os.path.abspath, help="the path of that program")
    parser.add_argument("--isolated", action="store_true", help=argparse.SUPPRESS)
    given, options = parser.parse_known_args()
    if not given.isolated:
        ensure_programs(Settings())  # While there is still a network to fetch them from.
        again = [sys.executable, "-m", "tests.fuzz", "--isolated", *sys.argv[1:]]
        os.execvp("unshare", ["unshare", "-rn", "sh", "-c", 'ip link set lo up && exec "$@"', "sh", *again])
    with (
        tempfile.TemporaryDirectory(prefix="perdure-fuzz-") as folder,
        MessagesApi() as model,
        Receiver() as receiver,
        Service(folder, ANTHROPIC_BASE_URL=model.url, ANTHROPIC_API_KEY=model.key) as service,
    ):
        model.untagged = model.script(lambda _: say("Done."))
        setup = make_subjects(service.start(), model, receiver)
        failed = fuzz(service, setup, [given.schemathesis, "run", f"{service.url}/openapi.json", *options])
        crashes = [line for log in service.folder.glob("*.log") for line in log.open() if "Traceback" in line]
        print(*crashes[:20], f"{len(crashes)} tracebacks in the service's log", sep="\n")
    return bool(failed or crashes)


def fuzz(service, setup, command):
    answers = service.folder / "answers.jsonl"
    setup |= {"folder": str(service.folder), "answers": str(answers), "token": service.token}
    hooks = {"SCHEMATHESIS_HOOKS": str(Path(__file__).with_name("hooks.py")), "FUZZ_SETUP": json.dumps(setup)}
    command += ["--checks", CHECKS, "--generation-with-security-parameters", "false", "--request-timeout", "90"]
    command += ["--suppress-health-check", "all", "--continue-on-failure", "--no-shrink", "--warnings", "off"]
    env = {"PATH": os.environ["PATH"], "HOME": str(service.folder)} | hooks
    failed = sum(subprocess.run([*command, *phases], cwd=service.folder, env=env).returncode for phases in PASSES)

    answered = [json.loads(line) for line in answers.open()]
    paths = service.get("/openapi.json")["paths"]
    operations = {f"{method.upper()} {path}" for path, methods in paths.items() for method in methods}
    reached = {operation for operation, status in answered if status < 300}
    print(f"{len(answered):,} cases: {dict(sorted(Counter(status for _, status in answered).items()))}")
    print(f"{len(operations)} operations, of which {len(reached)} were reached: they answered with success.")
    for operation in sorted(operations - reached):
        print("  not reached:", operation, sorted({status for name, status in answered if name == operation}))
    return failed


if __name__ == "__main__":
    sys.exit(main())
