"""What would drift unnoticed: pins, lazy imports, docs and thresholds."""

import ast
import importlib
import os
import re
import subprocess
import sys
import tomllib
from importlib.metadata import packages_distributions
from pathlib import Path

import pytest
from packaging.requirements import Requirement
from packaging.utils import canonicalize_name

from agents import BUILT_IN
from agents.runner.catalog import all_settings
from benchmarks.thresholds import AREAS
from benchmarks.thresholds.sweep import value_of
from daybreak.cli import COMMANDS

ROOT = Path(__file__).parents[1]


def test_version(cli):
    declared = tomllib.loads((ROOT / "pyproject.toml").read_text())["project"]["version"]
    assert cli("--version").out == f"Daybreak {declared}\n"


def test_the_pins_follow_pyproject():
    project = tomllib.loads((ROOT / "pyproject.toml").read_text())["project"]
    for file, wanted in [
        ("requirements.txt", project["dependencies"]),
        ("requirements-dev.txt", project["optional-dependencies"]["dev"]),
    ]:
        pins = dict(re.findall(r"(?m)^([\w.-]+)==([^\s;]+)", (ROOT / file).read_text()))
        for requirement in map(Requirement, wanted):
            assert pins[canonicalize_name(requirement.name)] in requirement.specifier
    assert (ROOT / "requirements.txt").read_text().endswith("\n-e .\n")


def test_help_imports_no_heavy_library():
    command = [sys.executable, "-X", "importtime", "-m", "daybreak", "--help"]
    imported = set(re.findall(r"\| +(\w+)", subprocess.run(command, capture_output=True, text=True, check=True).stderr))
    assert "typer" in imported
    assert not imported & {"pydantic", "requests", "numpy", "rich", "bs4", "jinja2", "icalendar", "fastapi"}


@pytest.mark.parametrize("command", COMMANDS)
def test_every_command_has_help_with_an_example(cli, command):
    result = cli(command, "--help")
    assert result.code == 0 and re.search(rf"(?m)^ +daybreak {command}\b", result.out)


@pytest.mark.parametrize(
    ("typed", "offered"), [("daybreak bri", "briefing"), ("daybreak briefing --cal", "--calendar")]
)
def test_shell_completion(typed, offered):
    asking = {"_DAYBREAK_COMPLETE": "complete_bash", "COMP_WORDS": typed, "COMP_CWORD": str(typed.count(" "))}
    done = subprocess.run([sys.executable, "-m", "daybreak"], env=os.environ | asking, capture_output=True, text=True)
    assert done.stdout.split() == [offered]


def test_the_docs_name_every_setting():
    page = (ROOT / "docs" / "settings.md").read_text()
    keys = re.findall(r"(?m)^# (\w+)=", (ROOT / ".env.example").read_text())
    for name, field in all_settings().model_fields.items():
        keys += [f"{name}.{inner}" for inner in getattr(field.annotation, "model_fields", ())] or [name]
    assert [key for key in keys if f"`{key}" not in page] == []


def anchors_of(page):
    headings = re.findall(r"(?m)^#+ (.+)", page.read_text().lower())
    return {re.sub(r"[^\w -]", "", heading).replace(" ", "-") for heading in headings}


def test_links_between_docs_lead_somewhere():
    for page in [ROOT / "README.md", *(ROOT / "docs").glob("*.md")]:
        prose = re.sub(r"(?s)```.*?```|`.*?`", "", page.read_text())
        for target, anchor in re.findall(r"\]\((?!http)([^)#]*)(?:#([^)]+))?\)", prose):
            linked = page.parent / target if target else page
            assert linked.exists(), (page.name, target)
            assert not anchor or anchor in anchors_of(linked), (page.name, target, anchor)


def test_no_folder_of_agents_hides_a_library_or_a_script():
    folders = {path.parent.name for path in (ROOT / "agents").glob("*/__init__.py")}
    scripts = {path.stem for path in (ROOT / "agents").glob("*.py")}
    assert folders == {*BUILT_IN, "runner"}
    assert not folders & {*scripts, *sys.stdlib_module_names, *packages_distributions()}


def constants_with_a_fraction():
    """The dotted name of each constant of the source whose value has a number with a decimal point."""
    for file in (
        file for package in ("agents", "tools", "memory", "daybreak") for file in ROOT.glob(f"{package}/**/*.py")
    ):
        for line in ast.parse(file.read_text("utf-8")).body:
            if isinstance(line, ast.Assign | ast.AnnAssign) and line.value:
                for target in getattr(line, "targets", None) or [line.target]:
                    is_list = isinstance(target, ast.Tuple) and isinstance(line.value, ast.Tuple)
                    for name, value in (
                        zip(target.elts, line.value.elts, strict=True) if is_list else [(target, line.value)]
                    ):
                        if any(isinstance(getattr(node, "value", None), float) for node in ast.walk(value)):
                            yield ".".join([*file.relative_to(ROOT).with_suffix("").parts, ast.unparse(name)])


def test_every_threshold_has_a_benchmark_or_a_reason():
    areas = [importlib.import_module(f"benchmarks.thresholds.{area}") for area in AREAS]
    swept = {name for area in areas for measure in area.MEASURES for name in measure.candidates}
    fixed = {name for area in areas for name in area.FIXED}
    assert set(constants_with_a_fraction()) - swept - fixed == set()
    assert not swept & fixed and all(value_of(name) is not None for name in swept | fixed)
