import pytest

from agents.draft.tenses import is_all_past
from agents.runner.catalog import load_settings
from tools.model.client import Model


@pytest.mark.parametrize(
    ("sentence", "expected"),
    [
        ("The ferry's owner welcomed the ruling, calling it a relief for islanders.", True),
        ("Dockers were sent home late in the evening.", True),
        ("The mediator said, “This is not over.”", True),
        ("The mediator, who resigned in April, will return next week.", False),
        ("The port reopened, but the terminal remains closed.", False),
        ("The harbour master is charged with fraud.", False),
    ],
)
def test_a_verb_in_the_present_or_future_is_found_anywhere_but_in_a_quotation(sentence, expected):
    assert is_all_past(sentence, Model("draft", load_settings(), private=False)) is expected
