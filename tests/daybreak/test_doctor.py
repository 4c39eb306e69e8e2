def lines(result, mark):
    return [line for line in result.out.splitlines() if line.startswith(mark)]


def test_a_healthy_home(scripted, home, cli):
    (home / "tasks.json").write_text('[{"title": "Water the plants"}]')
    result = cli("doctor")
    assert result.code == 0 and "1 open task" in result.out and "scripted answers" in result.out


def test_every_fault_is_named_in_one_pass(scripted, site, home, cli):
    scripted.site.add("/api/show", {"error": "not found"}, status=404)
    (home / "daybreak.toml").write_text(
        f'[briefing]\ntasks = ["gone.txt"]\ncalendars = ["{site.url}/private-0123456789/basic.ics"]\n'
        '[documents]\nfolders = ["nowhere"]\n[schedule]\nmorning = "at eight"\n'
    )
    result = cli("doctor")
    failed = "\n".join(lines(result, "FAIL"))
    assert result.code == 3 and "private-0123456789" not in result.out
    for cause in ("gone.txt", "calendar", "nowhere", "at eight", "daybreak model add scripted"):
        assert cause in failed


def test_wrong_settings_and_a_missing_server(home, cli):
    assert "daybreak start" in "".join(lines(cli("doctor"), "FAIL  Ollama"))
    (home / "daybreak.toml").write_text("timzone = 1")
    result = cli("doctor")
    assert result.code == 2 and "Did you mean 'timezone'" in result.out


def test_a_schema_is_tried(scripted, home, cli):
    (home / "tasks.json").write_text("[]")
    scripted.reply(lambda body: {"word": "hello"} if "JSON schema" in body["prompt"] else "Hi there!")
    assert "JSON schema" in "".join(lines(cli("doctor"), "note  model"))
    scripted.replies[:] = ["Hi there!"]
    assert "not the JSON" in "".join(lines(cli("doctor"), "FAIL  model"))
