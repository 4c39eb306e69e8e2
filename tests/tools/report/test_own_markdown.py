import io
import re
from contextlib import redirect_stdout

from hypothesis import given
from hypothesis import strategies as st

from tools import print_markdown
from tools.html_text import plain_text
from tools.report.from_markdown import title_of, to_html
from tools.text import one_line

PIECES = [*"*_`[]()<>|!#\\~&-:1. \na", "https://example.org", "<script>", "![a](b)", "javascript:", "&lt;", "---"]
TEXTS = st.lists(st.sampled_from(PIECES), max_size=12).map("".join)


@given(TEXTS, st.sampled_from(["x {} y", "- x {} y", "| x {} y |\n|---|", "## x {} y"]))
def test_a_value_stays_text(value, template):
    with redirect_stdout(io.StringIO()) as printed:
        print_markdown(template, value)
    document = to_html(printed.getvalue())
    assert plain_text(document) == one_line(f"x {value} y")
    assert not re.search("<(a|em|strong|code|s)[ >]", document)


@given(TEXTS)
def test_no_markdown_runs_or_loads_anything(source):
    document = to_html(source)
    assert not re.search("<(script|img)", document) and 'href="javascript' not in document


def test_front_matter_is_left_out():
    source = "---\r\ntags: [ferry]\r\n---\r\n# The *last* ferry\r\n"
    assert (title_of(source), to_html(source)) == ("The last ferry", "<h1>The <em>last</em> ferry</h1>")
