"""Where a date ends in a line of free text. What it means is for `tools.personal.dates` to say."""

_MONTH = r"[^\W\d_]{3,10}\.?"
_DAY = r"\d{1,2}(?:st|nd|rd|th|\.)?"
_STAMP = r"\d{4}-\d\d-\d\dT\d[\d:.]{3,15}(?:Z|[+-]\d\d:?\d\d)?"
_NUMERIC = r"\d{1,4}[./-]\d{1,2}[./-]\d{1,4}"

TYPED_DATE = rf"(?:{_STAMP}|{_NUMERIC}|{_MONTH} {_DAY},? \d{{4}}|{_DAY}[ -]{_MONTH},?[ -]\d{{4}})(?!\d)"
