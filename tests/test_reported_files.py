"""Ordinary files that were once read wrongly, each through the command."""

import json
import re

from tools.formats import scans


def holds(report, key, expected):
    if key == "answer":
        return expected in (report["answer"] or "")
    if key == "top":
        return report["top"]["title"] == expected
    if key == "warnings":
        return all(text in " ".join(report["warnings"]) for text in expected)
    if key == "due_today_or_named":
        due, notes = [task["title"] for task in report["due_today"]], " ".join(report["warnings"] + report["hints"])
        return all(title in due or title in notes for title in expected)
    if not isinstance(expected, list):
        return report[key] == expected
    if all(isinstance(title, str) for title in expected):
        return sorted(item["title"] for item in report[key]) == sorted(expected)
    found = report[key]
    return len(found) == len(expected) and all(a.items() <= b.items() for a, b in zip(expected, found, strict=True))


def test_reported_files(cli, shared_data, monkeypatch):
    monkeypatch.setattr(scans.shutil, "which", lambda *_, **__: None)  # One case has a scan that must be named.
    wrong = {}
    for case in json.loads((shared_data / "reported/cases.json").read_bytes()):
        monkeypatch.setenv("TZ", case["tz"])
        args = [shared_data / "reported" / case["file"] if arg == "{}" else arg for arg in case["args"]]
        report = cli(*args, "--no-model", "--json").json
        for key in case["expect"]:
            if not holds(report, key, case["expect"][key]):
                wrong[case["file"], key] = report.get(key)
    assert wrong == {}


def is_met(report, key, expected):
    answer = report.get("answer") or ""
    if key.endswith("_or_named"):
        notes = " ".join(report["warnings"] + report["hints"])
        return is_met(report, key.removesuffix("_or_named"), expected) or all(name in notes for name in expected)
    if key in ("needs_reply", "waiting"):
        return sorted(item["subject"] for item in report[key]) == sorted(expected)
    if key == "quote":
        return any(expected in item["quote"] for item in report["needs_reply"][:1])
    if key == "answer_not":
        return expected not in answer
    if key == "answer_matches":
        return bool(re.search(expected, answer, re.DOTALL))
    return holds(report, key, expected)


def test_misread_files(cli, shared_data, monkeypatch, tmp_path):
    wrong = {}
    for case in json.loads((shared_data / "misread/cases.json").read_bytes()):
        if case.get("model"):
            continue
        file, home = shared_data / "misread" / case["file"], tmp_path / case["file"]
        home.mkdir()
        (home / "daybreak.toml").write_text(case.get("config", "").replace("{}", file.as_posix()))
        monkeypatch.setenv("DAYBREAK_HOME", str(home))
        monkeypatch.setenv("TZ", case["tz"])
        report = cli(*(file if arg == "{}" else arg for arg in case["args"]), "--no-model", "--json").json
        for key, expected in case["expect"].items():
            if not is_met(report, key, expected):
                wrong[case["file"], key] = report.get("answer") or report.get(key) or report["warnings"]
    assert wrong == {}
