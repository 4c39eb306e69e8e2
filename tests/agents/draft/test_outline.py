from datetime import date
from types import SimpleNamespace

from agents.draft.angles import Angle
from agents.draft.formats import FORMATS
from agents.draft.outline import Outliner
from agents.runner.catalog import load_settings
from tools.evidence.passages import Document, passages_of
from tools.model.client import Model

REPORTS = {
    date(2024, 5, 21): (
        "Dockers ended the port strike on Monday after the harbour board raised pay by 6 percent.",
        "The port strike had closed the container terminal for eleven weeks.",
    ),
    date(2024, 3, 5): (
        "Dockers began the port strike on Monday and blocked the main gate with lorries.",
        "Ferry owners sued the dockers' union over the port strike and lost in court.",
        "The port strike is expected to last until the end of the week.",
        "I watched the port strike from a café across the road all morning.",
    ),
    date(2024, 4, 9): (
        "The mediator in the port strike resigned on Monday after a quarrel over overtime.",
        "Fruit growers dumped 900 tonnes of oranges because of the port strike.",
        "The harbour board will meet the dockers again next week to discuss the port strike.",
    ),
}


def outline(reports):
    pages = [Document("Port strike", " ".join(text), f"/{day}", "A", day) for day, text in reports.items()]
    run = SimpleNamespace(model=Model("draft", load_settings(), private=False), today=date(2024, 7, 1))
    library = SimpleNamespace(run=run, passages=[passage for page in pages for passage in passages_of(page)])
    return Outliner("port strike", Angle(subject="port strike", affected=""), library, FORMATS["blog"]).outline()


def test_a_story_leads_with_its_end_and_then_goes_by_date_without_what_was_overtaken():
    lead, *stages, _ = sorted(outline(REPORTS), key=lambda section: section.place)
    assert lead.sentences[0].text.startswith("Dockers ended the port strike on 20 May 2024")
    assert [(stage.day, stage.is_past) for stage in stages] == [(date(2024, 3, 5), True), (date(2024, 4, 9), True)]
    told = " ".join(sentence.text for stage in stages for sentence in stage.sentences)
    assert "began the port strike on 4 March 2024" in told
    assert not any(words in told for words in ("is expected", "will meet", "I watched"))
