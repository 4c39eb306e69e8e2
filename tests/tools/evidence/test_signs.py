import pytest
from hypothesis import given
from hypothesis import strategies as st

from tools.evidence.claims import support, unsupported_details

OTHER_FIGURES = [
    *(("5 degrees", f"{minus}5 degrees") for minus in ("-", "−", "–", "‑", "－", "− ", "minus ", "±", "+/-", ".")),
    ("5 degrees", "minus five degrees"),
    ("3%", "−3%"),
    ("+3%", "-3%"),
    ("$5", "-$5"),
    ("$5", "$-5"),
    ("EUR 5", "-EUR 5"),
    ("5 €", "-5 €"),
    ("50,00 €", "50,00- €"),
    ("$5 million", "$(5) million"),
    ("$1,200", "($1,200)"),
    ("1,200", "(1,200)"),
    ("3%", "(3)%"),
    (">5 mg", "<5 mg"),
    ("5 mg", "< 5 mg"),
    ("<5 mg", "<=5 mg"),
    ("≥5 mg", "≤5 mg"),
    ("more than 5 mg", "<5 mg"),
    ("<5", "<-5"),
    ("0.5", "-.5"),
    ("$5", "¥5"),
    ("₹5", "₩5"),
    ("5%", "5‰"),
    ("3,141 metres", "3.141 metres"),
]
SAME_FIGURES = [
    ("-5 degrees", "minus 5 degrees"),
    ("-5 degrees", "minus five degrees"),
    ("−5 degrees", "–5 degrees"),
    ("3%", "+3%"),
    ("-$5 million", "$(5) million"),
    ("under 5 mg", "<5 mg"),
    ("at least $5", ">=$5"),
    ("±2", "plus or minus 2"),
    ("0.5", ".5"),
    ("500 yen", "¥500"),
    *(("5 to 10", f"5{dash}10") for dash in ("-", "–", " - ", " – ", "−", " -", "--", "—")),
    ("5-10%", "5%-10%"),
    ("$5-10", "$5-$10"),
    ("5 € to 10 €", "5€-10€"),
    ("1.50 to 2.50", "1.50-2.50"),
    ("3 March 2021", "2021-03-03"),
    ("3/4/2021", "3-4-2021"),
    ("COVID 19", "COVID-19"),
    ("F 16", "F‑16"),
    ("5 percent", "five (5) percent"),
    ("555 0100", "(555) 0100"),
]


@pytest.mark.parametrize("wording", ["The reading that day was {}.", "On that day they had a reading of {}."])
@pytest.mark.parametrize(("first", "second"), OTHER_FIGURES)
def test_a_figure_with_another_sign_is_another_figure(wording, first, second):
    for claimed, true in ((first, second), (second, first)):
        assert unsupported_details(wording.format(claimed), f"The reading that day was {true}.")


@pytest.mark.parametrize("wording", ["The reading that day was {}.", "On that day they had a reading of {}."])
@pytest.mark.parametrize(("first", "second"), SAME_FIGURES)
def test_another_spelling_is_the_same_figure(wording, first, second):
    for claimed, true in ((first, second), (second, first)):
        assert unsupported_details(wording.format(claimed), f"The reading that day was {true}.") == []


@pytest.mark.parametrize(
    ("claim", "source"),
    [
        ("The vaccine is safe.", "The vaccine is safe?"),
        ("疫苗是安全的。", "疫苗是安全的？"),
        ("气温降到5度。", "气温降到-5度。"),
        ('He said "it is 5 degrees" then.', 'Then he said "it is -5 degrees".'),
        ("The fee is 5%.", "The fee is 5."),
        ("The fee is 5.", "The fee is $5."),
        ("Net income 1,200", "Net income (1,200)"),
        ("It went from 5 to -5.", "It went from -5 to 5."),
        ("It was 5 degrees cold.", "On 5 March it was -5 degrees."),
        ("Cost > income.", "Cost < income."),
        ("The rating is AA.", "The rating is AA-."),
        ("The zone is UTC+5.", "The zone is UTC-5."),
        ("Add 1-2 cups.", "Add 1/2 cups."),
        ("☒ Pets allowed", "☐ Pets allowed"),
        ("This vaccine is safe.", "The vaccine is safe?"),
        ("Pets are allowed.", "☐ Pets are allowed in the flat."),
    ],
)
def test_the_sources_words_with_other_signs_fail(claim, source):
    assert support(claim, source) == 0


@pytest.mark.parametrize("mark", ["- ", "– ", "* ", "+ ", "> ", ">> ", "• "])
def test_the_mark_of_a_list_or_quote_is_no_sign(mark):
    assert support("5 people came.", f"Notes:\n{mark}5 people came") == 1


def test_a_figure_in_an_aside_is_not_negative():
    assert unsupported_details("In all, 12% of them left.", "Of the staff, 30 people (12%) left.") == []


@given(st.integers(-999, 999), st.integers(-999, 999))
def test_a_signed_figure_matches_by_value_alone(claimed, true):
    assert bool(unsupported_details(f"We measured {claimed}.", f"It stood at {true:+}.".replace("-", "−"))) == (
        claimed != true
    )
