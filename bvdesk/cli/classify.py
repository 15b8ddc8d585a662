"""bvdesk classify"""

from collections.abc import Iterator, Sequence
from pathlib import Path

import click

from bvdesk.core.errors import InputError
from bvdesk.data.digits.drawing import Drawing, read_drawings
from bvdesk.data.digits.pictures import drawings_in, read_picture
from bvdesk.data.digits.recogniser import Recogniser
from bvdesk.data.digits.taught import lessons


def classify_files(files: Sequence[Path]) -> None:
    """A file that cannot be read does not stop the others."""
    recogniser, problems = Recogniser(lessons()), []
    for path in files:
        try:
            for name, drawings in _named(path):
                reading = recogniser.read(*drawings)
                distance = f"{reading.elastic.nearest[0].distance:.3f}" if reading.elastic else ""
                click.echo(f"{name}\t{distance}\t{'?' if reading.digit is None else reading.digit}")
                if reading.objection:
                    click.echo(f"{name}: no digit; {reading.objection}.", err=True)
        except InputError as error:
            problems.append(str(error))
    if problems:
        raise InputError("\n".join(problems))


def _named(path: Path) -> Iterator[tuple[str, list[Drawing]]]:
    if path.suffix.lower() in (".jsonl", ".ndjson", ".json"):
        for line, drawing in read_drawings(path).items():
            yield f"{path}:{line}", [drawing]
    else:
        yield str(path), drawings_in(read_picture(path))
