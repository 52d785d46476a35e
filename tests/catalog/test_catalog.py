"""The catalogue: calls through `call_tool`, search, and what goes into a prefix."""

from types import SimpleNamespace

from hypothesis import given, settings
from hypothesis import strategies as st

from perdure.journal.catalog import Listing, Shelf, unwrapped
from perdure.models.conversation import Call, ToolSpec
from perdure.schema.agents import AgentSpec
from perdure.schema.jobs import JobSpec
from perdure.tools.offering import offered
from perdure.tools.search import find_tools, ranked
from tests.harness.messages_api import call, say

VALUES = st.recursive(
    st.none() | st.integers() | st.text(max_size=5),
    lambda inner: st.dictionaries(st.sampled_from(["name", "arguments", "path"]), inner),
    max_leaves=6,
)


def spec(name, description="", **schema):
    return ToolSpec(name=name, description=description, input_schema={"type": "object", **schema})


@settings(derandomize=True, deadline=None)
@given(st.dictionaries(st.sampled_from(["name", "arguments", "path"]), VALUES), st.integers(0, 4))
def test_a_call_is_the_same_call_however_often_it_is_wrapped(arguments, depth):
    inner = wrapped = Call(id="1", name="send", arguments=arguments)
    for _ in range(depth):
        wrapped = Call(id="1", name="call_tool", arguments={"name": wrapped.name, "arguments": wrapped.arguments})
    assert unwrapped(wrapped) == inner


def test_search_finds_one_tool_among_hundreds():
    specs = [spec(f"crm__get_field_{n}", f"Get field {n} of a customer record.") for n in range(800)]
    specs += [spec("mail__sendMessage", "Sends an email."), spec("slugify", "Turns titles into URL slugs.")]
    for query, best in {
        "send a message": "mail__sendMessage",
        "sending emails": "mail__sendMessage",
        "url slug for a title": "slugify",
        "field 417": "crm__get_field_417",
        "crm__get_field_7": "crm__get_field_7",
    }.items():
        assert ranked(query, specs)[0].name == best
    assert ranked("zebra", specs) == ranked("", specs) == []


def prefix(*specs):
    shelf = Shelf(tools={spec.name: Listing(spec=spec, ref="") for spec in specs})
    facts = SimpleNamespace(shelves={"own": shelf}, agent=AgentSpec(), job=JobSpec(goal="Any."))
    return offered(SimpleNamespace(facts=facts), [find_tools.spec], 200_000)


def test_a_schema_that_a_provider_might_refuse_stays_out_of_the_prefix():
    odd = [
        spec("a", oneOf=[{}]),
        spec("b", properties={"x": {"type": "strng"}}),
        spec("c", properties={"x[0]": {}}),
        spec("d", properties=[]),
        spec("e", anyOf=[{}]),
    ]
    finder, listed = prefix(spec("plain", title="Plain", properties={"title": {"type": "string"}}), *odd)
    assert listed == spec("plain", properties={"title": {"type": "string"}})
    assert "a, b, c, d, e." in finder.description


def test_many_tools_are_counted_in_the_prefix_and_not_listed():
    [finder] = prefix(*(spec(f"tool_{n}") for n in range(500)))
    assert "470 more" in finder.description


def test_call_tool_is_the_inner_tool_to_policy_approvals_and_the_tally(service, model):
    agent = service.agent(policy=[{"tool": "write", "arguments": {"path": "secret*"}, "action": "deny"}])
    script = model.script(
        call("call_tool", name="write", arguments={"path": "secret.txt", "content": "no"}),
        call("call_tool", name="bash", arguments="echo hi"),
        call("call_tool", name="nothing"),
        call("find_tools", query="anything"),
        call("call_tool", name="bash", arguments={"command": "echo hi"}),
        say("done"),
    )
    job = service.run(script, agent=agent, require_approval=["bash"])["id"]
    [asked] = service.get("/v1/approvals", job=job)["items"]
    assert (asked["tool"], asked["arguments"]) == ("bash", {"command": "echo hi"})
    service.post(f"/v1/approvals/{asked['id']}", {"approve": True})
    assert service.wait(job)["tally"] == {
        "write": {"refused": 1},
        "call_tool": {"refused": 1},
        "unknown": {"refused": 1},
        "find_tools": {"unchecked": 1},
        "bash": {"unchecked": 1},
    }
    assert not service.journal(job, "stock") and not script.refusals
