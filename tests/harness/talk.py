"""What passed between a job, its model and the people whom it asked."""

from tests.harness.messages_api import call


def sh(command, **arguments):
    return call("bash", command=command, **arguments)


def write(path, content="text"):
    return call("write", path=path, content=content)


def texts(value):
    if isinstance(value, dict | list):
        return [text for item in (value.values() if isinstance(value, dict) else value) for text in texts(item)]
    return [value] if isinstance(value, str) else []


def told(script):
    """Every word that the last decision was made on: the system prompt, and the whole conversation."""
    request = next(request for request in reversed(script.requests) if request.get("tools"))
    return "\n".join(texts([request["system"], request["messages"]]))


def pending(service, job):
    """The one thing that the job waits for, once it does."""
    assert service.wait(job)["status"] == "blocked"
    (asked,) = service.get("/v1/approvals", job=job)["items"]
    return asked


def decide(service, job, **decision):
    """Rule on it, and give the job when it next stands still."""
    service.post(f"/v1/approvals/{pending(service, job)['id']}", decision)
    return service.wait(job)
