"""Job files and settings, as people write them."""

import pytest

from perdure.documents import read_document
from perdure.errors import Invalid
from perdure.settings import load_settings


@pytest.mark.parametrize(
    ("name", "text"),
    [("job.yaml", "checks: [a]\ngoal: g\nchecks: [b]\n"), ("job.json", '{"job": {"checks": [1], "checks": [2]}}')],
)
def test_a_key_given_twice_is_refused_and_not_dropped(tmp_path, name, text):
    (tmp_path / name).write_text(text)
    with pytest.raises(Invalid, match="'checks' is given more than once"):
        read_document(tmp_path / name)


def test_a_key_may_override_one_that_was_merged_in(tmp_path):
    (tmp_path / "job.yml").write_text("a: &a {x: 1, y: 1}\nb: {<<: *a, x: 2}\n")
    assert read_document(tmp_path / "job.yml")["b"] == {"x": 2, "y": 1}


def test_a_token_is_one_that_a_request_can_carry(tmp_path):
    assert load_settings(home=tmp_path, token="from-a-file\r\n").token.get_secret_value() == "from-a-file"
    with pytest.raises(Invalid, match="PERDURE_TOKEN"):
        load_settings(home=tmp_path, token="clé")
