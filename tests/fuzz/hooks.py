"""Loaded by Schemathesis: makes each generated request harmless, points most at what exists, and notes the answers."""

import json
import os
import random
import re
import tempfile
from pathlib import Path
from urllib.parse import urljoin

import requests
import schemathesis

SETUP = json.loads(os.environ["FUZZ_SETUP"])
MOSTLY = 0.8
MODEL = "claude-sonnet-5-6"

HARMLESS = {
    **dict.fromkeys(("command", "precheck", "args"), "true"),
    **dict.fromkeys(("model", "models", "fallback", "coach"), MODEL),
    "path": "out.txt",
    "url": SETUP["url"],
    "source": SETUP["source"],
    "sql": "SELECT * FROM v_jobs",
}
"""What the service would run, open or reach. Every text in a field of that name is replaced."""
FOLDERS = ("workspace", "cwd", "holding")
PLAUSIBLE = {
    **dict.fromkeys(("agent", "members", "readers"), "fuzzed"),
    **dict.fromkeys(("regulator", "regulators"), "plain"),
    **dict.fromkeys(("job", "wake", "before", "after"), SETUP["ids"]["jobs"][2]),
    "role": "researcher",
    "secrets": "kept",
    "timezone": "Europe/Paris",
    "cron": "0 8 1 1 *",
}
"""Names that must exist. Most texts in these fields are replaced."""
FOLLOW_UPS = {
    "PUT /v1/schedules/{name}": "/v1/schedules/{name}/pause",
    "POST /v1/evolutions": "/v1/evolutions/{id}/stop",
    "POST /v1/stop-all": "/v1/hooks/called/resume",
}
"""What would go on making jobs is stopped, and the hook that is called stays open."""

chance = random.Random(1)


def tamed(value, field=""):
    if isinstance(value, dict):
        return {key: tamed(item, key) for key, item in value.items() if key not in ("env", "host")}
    if isinstance(value, list):
        return [tamed(item, field) for item in value]
    if not isinstance(value, str):
        return value
    if field in FOLDERS:
        return tempfile.mkdtemp(dir=SETUP["folder"])
    if field in PLAUSIBLE and chance.random() < MOSTLY:
        return PLAUSIBLE[field]
    return HARMLESS.get(field, value)


@schemathesis.hook
def before_call(context, case, kwargs):
    operation = case.operation.definition.raw["operationId"]
    ids = SETUP["ids"] | SETUP["ids_for"].get(operation, {})
    share = 0.5 if case.meta and case.meta.phase.name == "stateful" else MOSTLY  # There, ids also come by links.
    if operation == "follow_journal" or chance.random() < share:  # A live job's stream has no end.
        for segment, name in re.findall(r"([\w-]+)/\{(\w+)\}", case.path):
            if segment in ids:
                case.path_parameters[name] = chance.choice(ids[segment])
    if operation == "download_file":
        case.path_parameters["path"] = HARMLESS["path"]
    case.headers["Authorization"] = f"Bearer {SETUP['hook_secret' if operation == 'call_hook' else 'token']}"
    case.query = tamed(case.query)
    if "wait" in case.query:
        case.query["wait"] = 0.01
    if isinstance(case.body, dict):
        case.body = tamed(case.body)
        if operation in SETUP["bodies"] and chance.random() < 0.2:  # Chance seldom makes its fields agree.
            case.body |= SETUP["bodies"][operation]
        if operation == "submit_job_with_files" and "job" in case.body:
            case.body["job"] = chance.choice(['{"goal": "Look"}', '{"goal": "Look"}', '{"goal": ""}', "[", "null"])
        if operation == "clone_agent" and chance.random() < 0.2:
            case.body["name"] = f"clone{chance.getrandbits(32)}"


@schemathesis.hook
def after_call(context, case, response):
    with Path(SETUP["answers"]).open("a") as answers:
        if case.method == case.operation.method.upper():
            print(json.dumps([case.operation.label, response.status_code]), file=answers)
    follow_up = FOLLOW_UPS.get(case.operation.label)
    if follow_up and response.status_code < 300:
        url = urljoin(response.request.url, follow_up.format(**response.json()))
        requests.post(url, headers={"Authorization": f"Bearer {SETUP['token']}"})
