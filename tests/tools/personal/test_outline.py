"""The one reader of a note's structure, which tasks, meeting prep and drafts share."""

import pytest

from tools.personal.notes.outline import Note


def headings(text, **options):
    return [part.heading for part in Note(text, **options).parts.values()][1:]


def test_a_heading_loses_its_closing_hashes_and_keeps_that_of_a_name():
    assert headings("# Learning C#\n## Plans ##") == ["Learning C#", "Plans"]


@pytest.mark.parametrize(
    "hidden",
    ["```sh\n# no\n```", "````\n```\n# no\n````", "#+BEGIN_SRC sh\n# no\n#+END_SRC", "%%\n# no\n%%", "<!--\n# no\n-->"],
)
def test_code_and_comments_have_no_headings(hidden):
    assert headings(f"# A\n{hidden}\n# B\n{hidden}\n# C") == ["A", "B", "C"]


@pytest.mark.parametrize("line", ["```ls``` lists it", "```", "~~~~~~", "#+begin_src"])
def test_what_only_looks_like_code_hides_nothing(line):
    assert headings(f"# A\n{line}\n# B") == ["A", "B"]


def test_the_sexp_dates_of_org_are_no_comment():
    assert headings("* A\n%%(diary-float t 4 2)\n* B\n%%(diary-float t 1 1)", is_org=True) == ["A", "B"]


@pytest.mark.parametrize(
    ("top", "start"),
    [("tags: [a]", 3), ("date created: 2026-03-04", 3), ("\n# mine\nid: 1", 5), ("- a point", 0), ("Met at 10:30", 0)],
)
def test_front_matter_needs_a_key(top, start):
    assert Note(f"---\n{top}\n---\ntext").body_start == start
