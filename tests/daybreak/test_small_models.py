from tools.model.small.catalog import RANKER, SMALL_MODELS


def test_start_under_local_only_fetches_nothing_and_still_briefs(cli, scripted, no_small_models):
    result = cli("start", "--yes")
    assert "small models are missing" in result.err and "Written to" in result.out
    assert not RANKER.folder.parent.exists()


def test_doctor_names_a_missing_or_damaged_model(cli, scripted, no_small_models):
    RANKER.folder.mkdir(parents=True)
    (RANKER.folder / "model.bin").write_text("half a download")
    result = cli("doctor")
    assert (result.code, result.out.count("is missing or damaged")) == (3, len(SMALL_MODELS))


def test_doctor_passes_the_fetched_models(cli, scripted):
    assert f"ok    ranking     {RANKER.repo}" in cli("doctor").out
