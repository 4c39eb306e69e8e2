"""The user's rough notes as a title and points, in their order and under their headings."""

import re
from dataclasses import dataclass, field
from pathlib import Path

from agents.draft.note_files import SUFFIXES, NoteLine, read_lines
from memory.errors import DaybreakError, UsageError
from tools.evidence.passages import word_count
from tools.files import read_limited
from tools.outputs import is_own_output, without_own_text
from tools.personal.documents.access import AllowedFiles
from tools.personal.folders import original_of
from tools.run import Run
from tools.text import one_line, sentences, sha256_of, shorten

LARGEST_FILE_BYTES = 20_000_000
MOST_FILES, MOST_WORDS = 50, 2000
LONGEST_TITLE_WORDS, LONGEST_LABEL_WORDS = 12, 3
LONGEST_POINT_WORDS = 40


@dataclass
class Part:
    heading: str
    points: list[str] = field(default_factory=list)
    nested: set[str] = field(default_factory=set)  # the points that are indented under another


@dataclass
class Notes:
    title: str
    parts: list[Part]
    files: list[Path]
    asides: list[str]  # To-dos, links, images, tags, code and headings over nothing, which stay out of the draft.

    @property
    def points(self) -> list[str]:
        return [point for part in self.parts for point in part.points]

    @property
    def text(self) -> str:
        return "\n".join([self.title, *(line for part in self.parts for line in (part.heading, *part.points) if line)])

    @property
    def fingerprint(self) -> str:
        """A hash of the points, which stays the same when a file is renamed or saved again."""
        return sha256_of("\n".join(self.points))[:16]


def read_notes(run: Run, paths: list[Path], *, may_be_empty: bool = False) -> Notes:
    """The notes for one post, from these files and folders. Of several files, each is a section."""
    files = list(dict.fromkeys(file for path in paths for file in _note_files(run, path)))
    named = ", ".join(map(str, paths))
    if len(files) > MOST_FILES:
        raise UsageError(f"{named} holds {len(files):,} files, and the limit is {MOST_FILES}. Name those of one post.")
    read = []
    for file in files:
        try:
            read.append(notes_in_file(file))
        except DaybreakError as error:
            if len(files) == 1:
                raise UsageError(f"The notes in {file} can't be read: {error}") from None
            run.warn(f"The notes in {file.name} were left out: {error}")
    if not (read := [file_notes for file_notes in read if file_notes.points]):
        if may_be_empty:
            return Notes("", [], files, [])
        raise UsageError(f"There are no notes in {named}. Write a point a line, in a file such as .md, .txt or .docx.")
    notes = read[0] if len(read) == 1 else _merged_notes(read, paths)
    if (count := word_count(" ".join(notes.points))) > MOST_WORDS:
        raise UsageError(f"The notes in {named} have {count:,} words, and the limit is {MOST_WORDS:,}. Split them.")
    return notes


def notes_in_file(file: Path) -> Notes:
    lines = read_lines(without_own_text(file, read_limited(file, LARGEST_FILE_BYTES)), file.suffix.lower())
    # In a checklist, the boxes are the notes.
    has_prose = sum(line.kind in ("bullet", "text") for line in lines) > 1
    aside = ("aside", "task") if has_prose else ("aside",)
    kept = [line for line in lines if line.kind not in (*aside, "gap")]
    if len(kept) > 1 and kept[0].text == kept[1].text:  # a title given twice, as by front matter and a heading
        kept.pop(0)
    above_gap = bool(kept) and NoteLine("", "gap") in lines[lines.index(kept[0]) :][:2]
    title = kept.pop(0).text.rstrip(":") if _opens_with_title(kept, above_gap=above_gap) else _title_from_name(file)
    parts = _parts_by_heading(kept)
    asides = [line.text for line in lines if line.kind in aside] + [part.heading for part in parts if not part.points]
    parts = [part for part in parts if part.points]
    return Notes(shorten(title, 200), parts, [file], list(dict.fromkeys(filter(None, asides))))


def _note_files(run: Run, path: Path) -> list[Path]:
    if not path.exists():
        raise UsageError(f"The notes at {path} do not exist. Check the path.")
    allowed = AllowedFiles([path])
    if not path.is_dir():
        if not allowed.holds(path):
            raise UsageError(f"{path} is hidden, or holds Daybreak's own settings. Name a file of notes.")
        return [path]
    files = [file for file in allowed.files(SUFFIXES) if not original_of(file)]
    unknown = (file for file in path.iterdir() if file.suffix.lower() not in SUFFIXES and file.is_file())
    if others := [file.name for file in unknown if allowed.holds(file)]:
        run.hint(f"Not read as notes, in {path.name}: {shorten(', '.join(sorted(others)), 200)}.")
    return sorted((file for file in files if not is_own_output(file)), key=_natural_sort_key)


def _natural_sort_key(file: Path) -> str:
    return re.sub(r"\d+", lambda digits: digits[0].zfill(12), str(file).casefold())


def _title_from_name(path: Path) -> str:
    stem = re.sub(r"^\d{1,2}[-_. ]+(?=\D)", "", path.stem)
    return one_line(stem if " " in stem else re.sub(r"[-_]+(?=\D)", " ", stem)) or "Notes"


def _merged_notes(read: list[Notes], paths: list[Path]) -> Notes:
    parts = [
        Part(part.heading if at else ": ".join(filter(None, [notes.title, part.heading])), part.points, part.nested)
        for notes in read
        for at, part in enumerate(notes.parts)
    ]
    title = _title_from_name(paths[0].resolve()) if len(paths) == 1 else read[0].title
    return Notes(title, parts, [notes.files[0] for notes in read], [aside for notes in read for aside in notes.asides])


def _opens_with_title(lines: list[NoteLine], *, above_gap: bool) -> bool:
    """Whether the first line is a title: the one top heading, or a short line set apart from the rest."""
    if len(lines) < 2:
        return False
    first, second = lines[:2]
    if first.kind == "heading":
        return all(line.depth > first.depth for line in lines[1:] if line.kind == "heading")
    is_short = word_count(first.text) <= LONGEST_TITLE_WORDS and not first.text.endswith(".")
    holds_the_rest = all(line.depth > first.depth for line in lines[1:])
    stands_apart = above_gap or second.kind != "text" or word_count(second.text) > 2 * LONGEST_TITLE_WORDS
    return is_short and (holds_the_rest or (first.kind == "text" and stands_apart))


def _parts_by_heading(lines: list[NoteLine]) -> list[Part]:
    """The points of the lines, grouped under their headings. A label above a point is put before it."""
    parts = [Part("")]
    labels: list[NoteLine] = []
    parent: NoteLine | None = None
    bare: list[NoteLine] = []  # headings with only deeper headings under them
    for line, following in zip(lines, [*lines[1:], None], strict=False):
        labels = [label for label in labels if _is_under(line, label)]
        is_label = line.text.endswith(":") or word_count(line.text) <= LONGEST_LABEL_WORDS
        if line.kind == "heading":
            bare = [heading for heading in bare if heading.depth < line.depth]
            if following and following.kind == "heading" and following.depth > line.depth:
                bare.append(line)
            else:
                parts.append(Part(": ".join(heading.text for heading in [*bare, line])))
        elif following and _is_under(following, line) and is_label:
            labels.append(line)
        else:
            # "noisy" means little without the "cons:" above it.
            above = "".join(f"{label.text.rstrip(':')}: " for label in labels)
            points = [above + point for point in _split_into_points(line.text)]
            parts[-1].points += points
            if parent and line.depth > parent.depth and not labels:
                parts[-1].nested.update(points)
            else:
                parent = line
    return parts


def _is_under(line: NoteLine, above: NoteLine) -> bool:
    return line.kind != "heading" and (line.depth > above.depth or (above.kind, line.kind) == ("text", "bullet"))


def _split_into_points(text: str) -> list[str]:
    """The text's sentences, also where they were typed without capitals or dictated without stops."""
    points, most = [], 2 * LONGEST_POINT_WORDS
    for sentence in sentences(text):
        is_long = word_count(sentence) > LONGEST_POINT_WORDS // 2
        for piece in re.split(r"(?<=[.!?]) ", sentence) if is_long else [sentence]:
            found = piece.split()
            points += [" ".join(found[at : at + most]) for at in range(0, len(found), most)]
    return points
