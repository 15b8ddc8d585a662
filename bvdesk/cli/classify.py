"""The command `bvdesk classify`, which reads the numbers in pictures and in files of pen strokes."""

from collections.abc import Iterator, Sequence
from pathlib import Path

import click

from bvdesk.core.errors import InputError
from bvdesk.recognition import strokes
from bvdesk.recognition.numbers import Number, read_number
from bvdesk.recognition.pictures import read_picture
from bvdesk.recognition.recogniser import load_recogniser
from bvdesk.recognition.segmentation import Writing, segment_picture, segment_strokes


def classify_files(files: Sequence[Path]) -> None:
    """Print a line for each number in the files. A file that cannot be read does not stop the others."""
    recogniser = load_recogniser()
    problems = []
    for path in files:
        try:
            for name, writings in _read_writings(path):
                _print_number(name, read_number(recogniser, *writings))
        except InputError as error:
            problems.append(str(error))
    if problems:
        raise InputError("\n".join(problems))


def _read_writings(path: Path) -> Iterator[tuple[str, list[Writing]]]:
    """Yield the name and the possible writings of each number in a file."""
    if path.suffix.lower() in strokes.SUFFIXES:
        for line, record in strokes.read_stroke_file(path).items():
            yield f"{path}:{line}", [segment_strokes(record)]
    else:
        yield str(path), segment_picture(read_picture(path))


def _print_number(name: str, number: Number) -> None:
    """Print the name, the largest distance of any digit from its nearest reference, and the number."""
    answers = [digit.recognition.answer for digit in number.digits]
    distances = [answer.nearest[0].distance for answer in answers if answer]
    distance = f"{max(distances):.3f}" if distances else ""
    click.echo(f"{name}\t{distance}\t{number.text}")
    if number.objection:
        click.echo(f"{name}: no digit; {number.objection}.", err=True)
