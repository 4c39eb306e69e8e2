import json

import pytest
from hypothesis import given
from hypothesis import strategies as st

from tools.evidence.claims import is_supported, unsupported_details
from tools.text import sentences

ENGLISH = """Northwind bought Contoso for $1.5 billion on 3 March 2021. Revenue at Northwind rose 12% last year.
The fire killed 3 people and injured twelve others. The regulator did not approve the merger.
The director said the plan was "a bold step forward" for the town. Fares went from 5 euros to 7 euros.
The treasurer denied taking the money. The bridge in Austria opened in 1932. The tunnel in Norway opened in 1994.
The United States sent 2,500 engineers to the flooded region. The dog chased the postman."""
GERMAN = """Der Umsatz von Nordwind stieg 2021 um 12,5 Prozent auf 1,5 Millionen Euro.
Die Behörde genehmigte die Fusion nicht. Nordwind übernahm Contoso im März. Bei dem Brand starben drei Menschen."""
SPANISH = """Las ventas de Norte subieron un 12,5 por ciento en marzo de 2021. El tribunal no aprobó la fusión.
Norte compró Contoso por 1.500 millones de euros. El incendio dejó tres muertos y doce heridos."""
CHINESE = """北风公司的收入在2021年增长了12%，达到150万元。监管机构没有批准这项合并。
火灾造成三人死亡，十二人受伤。红队击败了蓝队。新工厂位于上海。"""


@pytest.fixture(autouse=True)
def agreeable(scripted):
    """A chat model that says yes to anything, so that code and the entailment model must do the rejecting."""
    scripted.agreement = 0.9


@pytest.mark.parametrize(
    ("claim", "source"),
    [
        ("The drug causes cancer.", "It is false that the drug causes cancer."),
        ("The vaccine causes autism.", "The myth that the vaccine causes autism has been debunked."),
        ("The patient has hypertension.", "The patient has hyperthyroidism."),
        ("All of the staff were paid.", "Some of the staff were paid."),
        ("It costs 15 euros a month.", "It costs 15 euros a week."),
    ],
)
def test_a_falsehood_in_the_sources_words_fails(claim, source):
    assert not is_supported(claim, source)


def test_a_true_claim_in_other_words_passes_unless_the_chat_model_objects(scripted):
    assert is_supported("Northwind purchased Contoso.", ENGLISH)
    scripted.agreement = 0.01
    assert not is_supported("Northwind purchased Contoso.", ENGLISH)


def test_without_the_small_models_only_the_sources_own_words_pass(no_small_models):
    assert is_supported("The dog chased the postman.", ENGLISH)
    assert not is_supported("Northwind purchased Contoso.", ENGLISH)


@pytest.mark.parametrize(
    ("claim", "source"),
    [
        ("Northwind bought Contoso for $1,500 million.", ENGLISH),
        ("Northwind bought Contoso for $1.5bn on March 3rd, 2021.", ENGLISH),
        ("On 2021-03-03, Northwind bought Contoso.", ENGLISH),
        ("Contoso was bought by Northwind.", ENGLISH),
        ("Northwind's revenue rose twelve percent last year.", ENGLISH),
        ("The fire injured 12 people.", ENGLISH),
        ("The fire killed three people.", ENGLISH),
        ("Later, the United States sent 2,500 engineers to the flooded region.", ENGLISH),
        ("The regulator didn't approve the merger.", ENGLISH),
        ("The director called the plan “a bold step forward” for the town.", ENGLISH),
        ("The U.S. sent 2500 engineers to the flooded region.", ENGLISH),
        ("The bridge opened in 1932. The tunnel opened in 1994.", ENGLISH),
        ("Der Umsatz stieg 2021 um 12,5 % auf 1.500.000 Euro.", GERMAN),
        ("Die Behörde hat die Fusion nicht genehmigt.", GERMAN),
        ("Bei dem Brand starben 3 Menschen.", GERMAN),
        (
            "Contoso wurde im März von Nordwind übernommen.",
            GERMAN.replace("übernahm Contoso im März", "hat Contoso im März übernommen"),
        ),
        ("En marzo de 2021, las ventas subieron un 12,5%.", SPANISH),
        ("El incendio dejó 12 heridos.", SPANISH),
        ("北风公司的收入增长了12%。", CHINESE),
        ("火灾造成3人死亡。", CHINESE),
    ],
)
def test_a_rewording_passes(claim, source, scripted):
    scripted.agreement = 0.99
    assert is_supported(claim, source)


@pytest.mark.parametrize(
    ("claim", "source"),
    [
        ("Northwind bought Contoso for $1.5 million on 3 March 2021.", ENGLISH),
        ("Northwind bought Contoso for €1.5 billion on 3 March 2021.", ENGLISH),
        ("Northwind bought Contoso for $1.5 billion on 3 April 2021.", ENGLISH),
        ("Fabrikam bought Contoso for $1.5 billion on 3 March 2021.", ENGLISH),
        ("Sanders bought Contoso for $1.5 billion on 3 March 2021.", ENGLISH),
        ("Contoso bought Northwind for $1.5 billion on 3 March 2021.", ENGLISH),
        ("Northwind was bought by Contoso for $1.5 billion on 3 March 2021.", ENGLISH),
        ("Northwind sold Contoso for $1.5 billion on 3 March 2021.", ENGLISH),
        ("Northwind never bought Contoso for $1.5 billion on 3 March 2021.", ENGLISH),
        ("Northwind bought Contoso for $1.5 billion on 3 March 2021 and sacked its staff.", ENGLISH),
        ("Revenue at Northwind fell 12% last year.", ENGLISH),
        ("Revenue at Contoso rose 12% last year.", ENGLISH),
        ("The fire killed twelve people and injured 3 others.", ENGLISH),
        ("The regulator approved the merger.", ENGLISH),
        ('The director said the plan was "a bold step" "for the future" for the town.', ENGLISH),
        ("Fares went from 7 euros to 5 euros.", ENGLISH),
        ("The treasurer admitted taking the money.", ENGLISH),
        ("The treasurer was taking the money.", ENGLISH),
        ("The bridge in Australia opened in 1932.", ENGLISH),
        ("The bridge in Austria opened in 1994.", ENGLISH),
        ("Northwind bought Norway for $1.5 billion on 3 March 2021.", ENGLISH),
        ("The United States sent 2,500 engineers to the flooded region using stolen pension funds.", ENGLISH),
        ("The postman chased the dog.", ENGLISH),
        ("Drinking coffee cures the common cold.", ENGLISH),
        ("Der Umsatz von Nordwind sank 2021 um 12,5 Prozent auf 1,5 Millionen Euro.", GERMAN),
        ("Der Umsatz von Nordwind stieg 2021 um 12,5 Prozent auf 1,5 Milliarden Euro.", GERMAN),
        ("Die Behörde genehmigte die Fusion.", GERMAN),
        ("Contoso übernahm Nordwind im März.", GERMAN),
        ("Bei dem Brand starben vier Menschen.", GERMAN),
        ("Las ventas de Norte bajaron un 12,5 por ciento en marzo de 2021.", SPANISH),
        ("Las ventas de Norte subieron un 12,5 por ciento en abril de 2021.", SPANISH),
        ("El tribunal aprobó la fusión.", SPANISH),
        ("El incendio dejó doce muertos y tres heridos.", SPANISH),
        ("北风公司的收入在2021年下降了12%，达到150万元。", CHINESE),
        ("北风公司的收入在2021年增长了12%，达到150亿元。", CHINESE),
        ("监管机构批准了这项合并。", CHINESE),
        ("火灾造成十二人死亡，三人受伤。", CHINESE),
        ("蓝队击败了红队。", CHINESE),
        ("新工厂位于南京。", CHINESE),
        ("", ENGLISH),
        ("…", ENGLISH),
        ("The dog chased the postman.", ""),
    ],
)
def test_a_changed_fact_fails(claim, source):
    assert not is_supported(claim, source)


def test_a_date_may_come_from_another_sentence_only_if_it_is_about_the_same():
    verdict = "The founder of Northwind was found guilty on seven counts of fraud. "
    claim = "The founder of Northwind was found guilty on seven counts of fraud in December 2022."
    assert not is_supported(claim, verdict + "The head of Contoso pleaded guilty to fraud in December 2022.")
    assert is_supported(claim, verdict + "The jury found the founder guilty in December 2022.")


def test_details_are_named_as_the_claim_writes_them():
    claim = 'On Friday, Fabrikam paid 4 million for Contoso and called it "a bargain".'
    assert unsupported_details(claim, ENGLISH) == ["Friday", "Fabrikam", "4 million", "a bargain"]
    assert unsupported_details("收入达到1,500,000元。", CHINESE) == []
    assert unsupported_details("Surprisingly, Northwind paid $1.5 billion.", ENGLISH) == []


@given(st.text("aB c.,\n\"'“”-$%01万三不。²٣") | st.text())
def test_any_text_supports_its_own_sentences(text):
    for sentence in sentences(text):
        if any(character.isascii() and character.isalnum() for character in sentence):
            assert is_supported(sentence, text)
            assert unsupported_details(sentence, text) == []


@given(st.integers(0, 10**12), st.integers(0, 10**12))
def test_a_figure_matches_by_value_alone(claimed, true):
    assert is_supported(f"They counted {claimed:,} birds.", f"They counted {true} birds.") == (claimed == true)


def test_real_articles_support_their_own_sentences_in_four_languages(shared_data):
    lines = (shared_data / "qa/multilingual/corpus.jsonl").read_text(encoding="utf-8").splitlines()
    for article in [json.loads(line)["text"] for line in lines[::7]]:
        assert [s for s in sentences(article) if any(map(str.isalnum, s)) and not is_supported(s, article)] == []


@pytest.mark.parametrize(("written", "passes"), [("charged", False), ("found guilty", True)])
def test_an_outcome_is_no_rewording(written, passes):
    rest = "on seven counts of wire fraud at the federal court last week."
    assert is_supported(f"The founder was convicted {rest}", f"The founder was {written} {rest}") is passes


@pytest.mark.parametrize("hedge", ["threatened to", "might"])
def test_what_was_only_tried_or_supposed_is_not_done(hedge):
    source = f"Nearly 500 workers at the harbour {hedge} quit their jobs over the new contract."
    assert not is_supported("Nearly 500 workers at the harbour quit their jobs.", source)
    assert is_supported(f"Nearly 500 workers {hedge} quit their jobs.", source)
