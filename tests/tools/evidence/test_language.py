import pytest
from py3langid.langid import MODEL_FILE, LanguageIdentifier

from tools.evidence import language
from tools.model.small.catalog import cache_folder


@pytest.fixture(autouse=True)
def new_process(no_small_models):
    language._identifier.cache_clear()
    yield
    language._identifier.cache_clear()


def test_the_unpacked_identifier_gives_the_librarys_chances_and_a_cut_one_is_passed_over():
    texts = ["callout fee at 2am", "Die Brücke wurde zweimal verbreitert.", "桥面被加宽了两次。", "?"]
    expected = list(map(LanguageIdentifier.from_model_file(MODEL_FILE, norm_probs=True).rank, texts))
    language.unpack_identifier()
    assert list(map(language._unpacked_identifier().rank, texts)) == expected

    table = next(cache_folder().glob("*/nb_ptc.npy"))
    table.write_bytes(table.read_bytes()[:999])
    language._identifier.cache_clear()
    assert list(map(language._identifier().rank, texts)) == expected


def test_a_cache_that_cannot_be_written_stops_nothing():
    cache_folder().touch()  # Permissions would not stop root.
    language.unpack_identifier()
    assert language.language_of("Die Fähre fährt zweimal täglich.") == "German"
