"""`perdure chat` and `perdure top`, as a person at a terminal uses them."""

import json
import re
import signal
import threading

from PIL import Image

from tests.chat.terminal import CTRL_D, ESC, TAB, UP, Terminal
from tests.harness.messages_api import call, held, say
from tests.harness.messages_steps import Step
from tests.harness.service import eventually

HOSTILE = "\x1b]0;stolen\x07\x1b[2J\x9b1m &#27;[31m &#x202e; <script>alert(1)</script>"


def answering(model, **answers):
    """The answer is the one whose name comes last in the latest message."""

    def answer(request):
        named = re.findall("|".join(answers), request.last_text)
        return answers[named[-1]] if named else say("Ok.")

    return model.script(answer)


def job_in(service, folder):
    return service.get("/v1/jobs", holding=str(folder))["items"][0]["id"]


def stalled(text):
    """The words arrive, and the reply never ends."""

    def play(exchange):
        events = say(text).events(exchange)[:-3]
        exchange.stream([*events, *[{"type": "ping"}] * 1200], pause=0.05)
        exchange.wait_for(threading.Event())

    return Step(play)


def test_typing_streaming_interrupting_approving_and_resizing(service, model, tmp_path):
    words = " ".join(f"word{number}" for number in range(30))
    script = answering(
        model,
        GREET=say(f"# Hello\n\n- **bold** item\n\n{HOSTILE}"),
        PONDER=stalled("Still *writing* this."),
        LONG=say(words),
        RUN=call("bash", command="printf '\\033]0;stolen\\007'; touch ran"),
        CHOOSE=call("ask", question="Which colour?", options=["red", "blue"]),
        blue=say("Blue it is."),
    )
    Image.new("RGB", (8, 8)).save(tmp_path / "my shot.png")
    with Terminal(service, tmp_path, "chat", "--require-approval", "bash") as chat:
        chat.shows("/help lists")
        chat.ask(f"GREET {script.goal}", "• bold item")
        chat.shows("<script>alert(1)</script>", "cycle 1", "claude-sonnet-5-6")

        chat.enter("PONDER")
        chat.shows("Still writing this", "Esc interrupts")
        chat.press(ESC)
        assert "Still writing" not in chat.shows("Interrupted.", "your turn")

        chat.enter("RUN")
        chat.shows("touch ran", "y allows")
        assert not (tmp_path / "ran").exists()
        chat.ask("y", "[exit code 0]")
        chat.enter("CHOOSE")
        chat.shows("Which colour?", "type your answer")
        chat.ask("2", "Blue it is.")

        chat.press("first\\\rsecond\x1b\rthird \x1b[200~" + "pasted\r" * 500 + "\x1b[201~ my\\ shot.png")
        assert "pasted" not in chat.shows("[paste 1: 500 lines]")
        chat.ask("", "[image]")
        eventually(lambda: "first\\nsecond\\nthird " + "pasted\\n" * 500 in str(script.requests[-1]))
        assert "'type': 'image'" in str(script.requests[-1]) and not script.refusals

        chat.resize(30, 40)
        chat.ask("LONG", "word29")
        assert set(words.split()) <= set(chat.text.split())  # None is broken at the edge.
        chat.press(UP)
        eventually(lambda: chat.text.endswith("> LONG"))
        chat.press("\x03")
        chat.enter("/end")
        assert chat.exit_code() == 0
    assert not any(code in chat.raw for code in (b"\x1b]0;stolen", b"\x1b[2J", "\x9b".encode(), "\u202e".encode()))
    assert service.get("/v1/jobs", holding=str(tmp_path))["items"] == []


def test_slash_commands_templates_and_skills(service, model, tmp_path):
    script = answering(
        model, WRITE=call("write", path="a.txt", content="one\n"), failed=call("write", path="b", content="")
    )
    (tmp_path / ".perdure/prompts").mkdir(parents=True)
    (tmp_path / ".perdure/prompts/Review.md").write_bytes(b"\xef\xbb\xbf---\r\na: b\r\n---\r\nReview $1 for $2.\r\n")
    (tmp_path / ".agents/skills/tidy").mkdir(parents=True)
    (tmp_path / ".agents/skills/tidy/SKILL.md").write_text("---\nname: tidy\ndescription: Tidies.\n---\nTidy up.")
    with Terminal(service, tmp_path, "chat", "--agent", service.agent(), script.goal) as chat:
        chat.shows("Ok.", "your turn")
        job = job_in(service, tmp_path)
        chat.ask("WRITE", "cycle 3")
        for line, expected in (
            ("/diff", "+one"),
            ("/rewind", "rewound to cycle 1"),
            ("/tree", "@3 rewound to @1"),
            ("/lore Never push.", "binds every job"),
            ("/lore", "Never push. (workspace)"),
            ("/memory add The cat is called Mog.", "Remembered"),
            ("/memory cat", "  The cat is called Mog."),
            ("/model claude-haiku-5-5", "· claude-haiku-5-5"),
            ("/review 'a b.py' speed", "> Review a b.py for speed."),
            ("/tidy now", "Open the skill `tidy`"),
            ("/export talk.md", "Written to"),
            ("/help", "/rewind [CYCLE]"),
        ):
            chat.ask(line, expected)
        assert not (tmp_path / "a.txt").exists() and "## You\n\nWRITE" in (tmp_path / "talk.md").read_text()

        chat.press(f"/comp{TAB}")
        chat.shows("> /compact")
        chat.ask("", "will be summarised")
        chat.ask("/frok", "Did you mean /fork?")
        chat.press("\x03")
        chat.ask("/check test -e b || { echo failed; false; }", "The goal is verified.")
        chat.ask("/step", "runs for one cycle")
        chat.enter("WRITE")
        chat.shows("paused: /step")
        chat.ask("/continue", "")

        chat.ask("/fork", "You are in the fork")
        fork = service.get(f"/v1/jobs/{job}/tree")["items"][1]["job"]["id"]
        chat.enter("In the fork.")
        eventually(lambda: service.job(fork)["cycles"] > service.job(job)["cycles"])
        chat.press(CTRL_D)
        chat.shows(f"perdure chat --resume {fork}")
        assert chat.exit_code() == 0 and not script.refusals


def test_nothing_is_lost_with_the_terminal_or_the_service(make_service, model, tmp_path):
    service, slow = make_service(), held(say("The answer is 42."))
    script = answering(model, ASK=slow, STEER=say("Steered."), AGAIN=say("Still here."))
    with Terminal(service, tmp_path, "chat", f"ASK {script.goal}") as chat:
        eventually(slow.reached.is_set)
        chat.shows("Esc interrupts")
        chat.enter("STEER")
        chat.shows("sent: STEER")
        eventually(lambda: [record["action"] for record in service.get("/v1/audit")["items"]].count("job.say") == 2)
        chat.process.kill(signal.SIGKILL)
    slow.release()

    with Terminal(service, tmp_path, "chat", "--resume") as chat:
        chat.shows("> ASK", "The answer is 42.", "> STEER", "Steered.", "your turn")
        service.kill()
        chat.shows("Reconnecting")
        chat.enter("AGAIN")
        eventually(lambda: "is not answering at" in chat.text and chat.text.endswith("> AGAIN"))
        service.start()
        chat.ask("", "Still here.")
        assert chat.text.count("The answer is 42.") == 1


def test_one_answer_or_its_events_are_printed_and_the_folder_is_left_free(service, model, tmp_path):
    script = model.script(say(f"Four.{HOSTILE}"))
    once = service.cli("chat", "-p", input=script.goal, cwd=tmp_path)
    assert once.returncode == 0 and once.stdout.startswith("Four.") and "\x1b" not in once.stdout

    lines = service.cli("chat", "--events", script.goal, cwd=tmp_path).stdout.splitlines()
    events = [json.loads(line) for line in lines]
    assert "decide" in [event["kind"] for event in events] and events[-1]["reason"] == "turn"
    assert service.get("/v1/jobs", holding=str(tmp_path))["items"] == []


def test_piped_input_follows_the_message(service, model, tmp_path):
    script = model.script(say("Looks fine."))
    shown = service.cli("chat", "--events", script.goal, input="\ufeff+ a line\r\n", cwd=tmp_path).stdout.splitlines()
    said = [event["message"]["text"] for event in map(json.loads, shown) if event["kind"] == "input"]
    assert said == [f"{script.goal}\n\n+ a line"]


def test_one_turn_with_no_key_says_so_and_leaves_the_folder_free(service, tmp_path):
    once = service.cli("chat", "-p", "Hello", "--model", "openai:gpt-5", cwd=tmp_path)
    assert once.returncode == 2 and "OPENAI_API_KEY" in once.stderr
    assert service.get("/v1/jobs", holding=str(tmp_path))["items"] == []


def test_top_shows_who_waits_and_follows_changes(service, model, tmp_path):
    script = model.script(call("ask", question="Which?"))
    job = service.run(f"{HOSTILE} {script.goal}")["id"]
    with Terminal(service, tmp_path, "top") as top:
        top.shows(job, "blocked: question", "1 worker")
        service.order(job, "cancel")
        eventually(lambda: job not in top.text)
        top.press("q")
        assert top.exit_code() == 0 and b"\x1b]0;stolen" not in top.raw
