"""Names, secrets and postconditions: what is made of an operator's and a server's words."""

import re
import subprocess
from pathlib import Path

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from perdure.mcp.listing import exposed
from perdure.mcp.pool import resolved
from perdure.mcp.postconditions import filled
from perdure.mcp.sealing import sealed
from perdure.schema.checks import CommandCheck, FileContainsCheck, HttpCheck
from perdure.schema.mcp import McpServer
from perdure.secrets import is_masked

SECRET = "s3cr3t-0123456789"


@settings(derandomize=True, deadline=None)
@given(st.lists(st.text("ab._ /é", max_size=3) | st.text(min_size=60, max_size=70), unique=True))
def test_every_tool_gets_a_distinct_name_that_providers_take_whatever_the_order(names):
    given = exposed("my.server", names)
    assert len(set(given.values())) == len(names) and given == exposed("my.server", names[::-1])
    assert all(re.fullmatch(r"my_server__[\w-]{0,53}", name, re.ASCII) for name in given.values())
    assert all(given[name] == f"my_server__{name}" for name in names if re.fullmatch("[ab_]{1,3}", name))


@pytest.mark.parametrize(
    "fields",
    [
        {"url": "https://a.example/mcp", "headers": {"Authorization": f"Bearer {SECRET}"}},
        {"url": "https://a.example/mcp", "headers": {"X-Api-Key": SECRET}},
        {"url": "https://a.example/mcp", "headers": {"X-Caller": f"sk-{SECRET}"}},
        {"url": f"https://a.example/mcp?tavilyApiKey={SECRET}&page=1"},
        {"url": f"https://me:{SECRET}@a.example/mcp"},
        {"command": "x", "env": {"GITHUB_PERSONAL_ACCESS_TOKEN": SECRET}},
        {"command": "x", "env": {"DATABASE_URL": f"postgres://me:{SECRET}@db/x"}},
        {"command": "x", "args": ["--api-key", SECRET]},
        {"command": "x", "args": [f"--token={SECRET}"]},
        {"command": "x", "args": ["--header", f"Authorization: Bearer {SECRET}"]},
    ],
)
def test_a_secret_that_is_written_out_is_moved_to_the_vault_once(fields):
    server = McpServer(**fields)
    servers, vault = sealed({"a": server}, {})
    assert SECRET not in servers["a"].model_dump_json() and all(is_masked(*secret) for secret in vault.items())
    assert resolved(servers["a"], vault, Path("/")) == server
    assert sealed({"a": server}, vault) == sealed(servers, vault) == (servers, {})


def test_an_ordinary_word_is_never_made_a_masked_secret():
    plain = McpServer(url="https://a.example/mcp?path=/x", headers={"X-Environment": "production-europe-1"})
    local = McpServer(command="x", args=["--root", "/srv/documents"], env={"LOG_LEVEL": "information"})
    assert sealed({"a": plain, "b": local}, {}) == ({"a": plain, "b": local}, {})
    _, vault = sealed({"a": McpServer(command="x", args=["postgres://u:postgres@db"], env={"AUTH": "required"})}, {})
    assert sorted(vault.values()) == ["postgres", "required"] and not any(is_masked(*each) for each in vault.items())


@settings(derandomize=True, deadline=None, max_examples=30)
@given(st.text("a '\"`$();\\\n*{}", max_size=12))
def test_an_argument_stays_text_in_a_postcondition(value):
    command = filled(CommandCheck(command="printf %s {{ value }}"), {"value": value}).command
    assert subprocess.run(["bash", "-c", command], capture_output=True, text=True).stdout == value
    assert re.fullmatch(filled(FileContainsCheck(path="f", regex="<{{v}}>"), {"v": value}).regex, f"<{value}>")


def test_a_postcondition_keeps_json_types_and_needs_its_arguments():
    template = HttpCheck(url="http://localhost/m/{{id}}", json={"/count": "{{count}}"})
    check = filled(template, {"id": "../a b", "count": 2})
    assert (check.url, check.json_at) == ("http://localhost/m/..%2Fa%20b", {"/count": 2})
    assert filled(template, {"id": "a"}) is None
