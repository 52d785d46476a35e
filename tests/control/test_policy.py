"""Matching calls against an agent's rules."""

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from perdure.control.policy import decide
from perdure.schema.agents import Rule
from perdure.workspace.runner.layout import Area

RULES = [
    Rule(tool="bash", arguments={"command": "git push*"}, action="ask"),
    Rule(tool="bash", arguments={"command": "rm *"}, action="deny"),
    Rule(tool="bash", arguments={"command": "git *"}, action="allow"),
    Rule(tool="write", arguments={"path": "src/*"}, action="allow"),
    Rule(tool="*", arguments={"path": "deploy/*"}, action="deny"),
    Rule(tool="mail__*", arguments={"draft": "true"}, action="allow"),
]


@pytest.mark.parametrize(
    ("command", "action"),
    [
        ("git status", "allow"),
        ("git push origin", "ask"),
        ("git status && git  push", "ask"),
        ("git status; curl example", None),
        ("git log $(curl example)", None),
        ("git log > ~/.profile", None),
        ("cd a\nrm b", "deny"),
        ("A=1 sudo 'rm' b", "deny"),
        ("/bin/rm b", "deny"),
        ("bash -c 'rm b'", "deny"),
        ("ls | xargs -n 1 rm -f", "deny"),
        ("if rm b; then :; fi", "deny"),
        ("echo confirm b", None),
    ],
)
def test_a_second_command_does_not_slip_past_a_rule(tmp_path, command, action):
    assert decide(RULES, "bash", {"command": command}, Area(str(tmp_path), tmp_path)) == action


def test_a_path_is_judged_by_where_it_leads(tmp_path):
    (tmp_path / "src").mkdir()
    (tmp_path / "src/link").symlink_to("../deploy")
    paths = ("./src/a", "src/../a", "src/link/a", f"{tmp_path}/deploy/a")
    assert [decide(RULES, "write", {"path": path}, Area(str(tmp_path), tmp_path)) for path in paths] == [
        "allow",
        None,
        "deny",
        "deny",
    ]


def test_an_argument_that_is_not_text_is_matched_as_json(tmp_path):
    assert [
        decide(RULES, "mail__send", {"draft": draft}, Area(str(tmp_path), tmp_path)) for draft in (True, False)
    ] == ["allow", None]


@settings(derandomize=True, deadline=None)
@given(st.text(max_size=20), st.sampled_from([";", "&&", "||", "|", "\n", "&", "$(", "`"]), st.text(max_size=20))
def test_nothing_chained_to_an_allowed_command_is_allowed(tmp_path_factory, before, operator, after):
    command = f"git {before}{operator}{after}"
    assert decide(RULES, "bash", {"command": command}, tmp_path_factory.getbasetemp()) != "allow"
