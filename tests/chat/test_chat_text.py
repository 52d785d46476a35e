"""What the chat makes of text: templates, paths of images, and whatever a model may write."""

import re

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from perdure.errors import Invalid
from perdure.text import printable
from perdure_cli.chat import templates
from perdure_cli.chat.conversation import images_in
from perdure_cli.chat.rendering import Painter, markdown

PIECES = ["\x1b[2J", "\x9b", "\r", "\x07", "&#27;", "&#13;", "&#x202e;", "```", "\n", "[a](\x1b)", "| a |", "> ", "x"]


@settings(derandomize=True, max_examples=100, deadline=None)
@given(st.lists(st.sampled_from(PIECES) | st.text(max_size=3)).map("".join))
def test_only_our_own_styles_reach_the_terminal(text):
    for line in Painter().lines(markdown(text), 40):
        bare = re.sub(r"\x1b\[[\d;]*m", "", line)
        assert bare == printable(bare)


def test_a_template_takes_its_arguments_as_text(tmp_path):
    file = tmp_path / "fix.md"
    file.write_text("Fix $1, for $10. All: $ARGUMENTS")
    assert templates.expand(file, "'$2 x' y") == "Fix $2 x, for $10. All: '$2 x' y"
    with pytest.raises(Invalid, match="takes 1"):
        templates.expand(file, "")
    file.write_text("Fix it.", "utf-16")
    with pytest.raises(Invalid, match="UTF-8"):
        templates.expand(file, "")


def test_a_workspaces_template_cannot_lead_out_of_it(tmp_path):
    (tmp_path / "project/.perdure/prompts").mkdir(parents=True)
    (tmp_path / "private").write_text("A key.")
    (tmp_path / "project/.perdure/prompts/review.md").symlink_to(tmp_path / "private")
    assert templates.find(tmp_path / "home", tmp_path / "project") == {}


@pytest.mark.parametrize("text", ["see 'a b.PNG'.", "a\\ b.PNG, please", "and `a b.PNG` or gone.png, ~nobody9/x.png"])
def test_images_are_found_by_their_paths(tmp_path, text):
    (tmp_path / "a b.PNG").touch()
    assert images_in(text, tmp_path) == [tmp_path / "a b.PNG"]
