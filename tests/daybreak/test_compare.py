import tomllib

from daybreak.commands.compare import CASES, Score, recommend
from tools.text import sentences


def scored(name, quality, seconds):
    return Score(name, {"evidence": quality}, 6000, seconds)


def test_the_recommendation_weighs_quality_against_this_machines_speed():
    small, medium = scored("small", 0.4, 30), scored("medium", 0.8, 120)
    assert "take medium: it scores best." in recommend([small, medium])
    assert "take medium: it is about as good as large" in recommend([medium, scored("large", 0.82, 400)])
    assert "take medium: it scores best of those that are fast enough" in recommend([medium, scored("huge", 1, 4000)])
    assert "take slow: it is the fastest" in recommend([scored("slow", 0.5, 2000), scored("huge", 1, 4000)])


def test_a_model_that_knows_the_answers_beats_one_that_babbles(scripted, cli):
    cases = tomllib.loads(CASES.read_text())

    def reply(request):
        prompt = request["prompt"] if request["model"] == "good" else ""
        for asked, right in cases["questions"].items():
            if asked in prompt and not right:
                return "Not found"
            if asked in prompt:
                known = (line for text in cases["corpus"].values() for line in sentences(text))
                return min((line for line in known if right in line and line in prompt), key=prompt.index)
        for asked, right in cases["tool_requests"].items():
            if asked in prompt:
                arguments = {"expression": "1+1", "tickers": ["A"], "path": "a.txt", "text": "a", "query": "a"}
                return {"thought": "", "call": {"tool": right, **arguments}, "last": True}
        return "babble"

    scripted.reply(reply)
    result = cli("compare", "bad", "good")
    rows = {line.split()[0]: line.split()[1:9] for line in result.out.splitlines()[1:3]}
    assert (rows["good"][1], rows["good"][3]) == ("100%", "100%")
    assert int(rows["bad"][2].rstrip("%")) < 10
    assert (rows["bad"][3], rows["bad"][7]) == ("20%", "0%")  # Its refused answers are right where there is none.
    assert rows["bad"][5:7] == ["50%", "50%"]  # The scripted model says yes to everything.
    assert result.code == 0 and "take good" in result.out


def test_a_missing_model_is_named(scripted, cli):
    scripted.site.add("/api/show", {"error": "not found"}, status=404)
    result = cli("compare", "absent")
    assert result.code == 1 and "daybreak model add absent" in result.err
