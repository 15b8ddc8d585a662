"""bvdesk classify"""

from collections.abc import Iterator, Sequence
from pathlib import Path

import click

from bvdesk.core.errors import InputError
from bvdesk.recognition.drawing import read_drawings
from bvdesk.recognition.numbers import read_number
from bvdesk.recognition.pictures import read_picture
from bvdesk.recognition.recogniser import usual_recogniser
from bvdesk.recognition.segmentation import Writing, writing_of, writings_in


def classify_files(files: Sequence[Path]) -> None:
    """A file that cannot be read does not stop the others."""
    recogniser, problems = usual_recogniser(), []
    for path in files:
        try:
            for name, writings in _named(path):
                number = read_number(recogniser, *writings)
                answers = filter(None, (digit.recognition.answer for digit in number.digits))
                furthest = max((answer.nearest[0].distance for answer in answers), default=None)
                click.echo(f"{name}\t{'' if furthest is None else f'{furthest:.3f}'}\t{number.text}")
                if number.objection:
                    click.echo(f"{name}: no digit; {number.objection}.", err=True)
        except InputError as error:
            problems.append(str(error))
    if problems:
        raise InputError("\n".join(problems))


def _named(path: Path) -> Iterator[tuple[str, list[Writing]]]:
    if path.suffix.lower() in (".jsonl", ".ndjson", ".json"):
        for line, drawing in read_drawings(path).items():
            yield f"{path}:{line}", [writing_of(drawing)]
    else:
        yield str(path), writings_in(read_picture(path))
