"""Making the students' variants."""

import os
import time
from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import replace
from functools import cache, partial
from pathlib import Path

from bvdesk.core.cancel import checkpoint
from bvdesk.core.errors import InputError, SettingError
from bvdesk.core.formatting import format_value
from bvdesk.core.workers import WorkerPool
from bvdesk.coursework.assigning.class_list import file_stem, read_class_list
from bvdesk.coursework.assigning.folder import AssignedWork, AssignmentFolder, Variant, name_some
from bvdesk.coursework.assigning.varying import Variants, with_varies
from bvdesk.coursework.key_file import Student
from bvdesk.diagnosis.study_tables import tables_of
from bvdesk.document import Document, Scene
from bvdesk.document.assignment import Assignment
from bvdesk.document.key import Key
from bvdesk.document.lessons import lesson_named
from bvdesk.document.privacy.disclosure import redact_for_saving, rows_of
from bvdesk.document.questions.keys import key_of, key_problems
from bvdesk.document.questions.quantities import column_of, steps_in_question
from bvdesk.document.questions.responding import as_posed
from bvdesk.document.questions.withholding import without_answers
from bvdesk.document.storage.saved import load_document
from bvdesk.engine.execution.machine import usable_cores
from bvdesk.engine.execution.memory import Processes, workers_that_fit
from bvdesk.engine.execution.runner import MAX_WORKERS, Progress, Run
from bvdesk.engine.execution.scheduling import open_scheduler
from bvdesk.engine.results.result import Result
from bvdesk.engine.study.study import Study
from bvdesk.export.interactive.page import to_interactive
from bvdesk.export.scenes import ProgressCallback, ignore_progress

TRIAL_REPLICATES = 4

PathLike = str | os.PathLike[str]


def assign(
    worksheet: PathLike | Document,
    students: PathLike,
    out: PathLike,
    *,
    vary: str | Iterable[str] = (),
    id_column: str = "",
    encoding: str = "auto",
    workers: int | None = None,
    on_progress: ProgressCallback = ignore_progress,
) -> AssignedWork:
    """Give each student a variant of a worksheet, as ``out/students/ID.html`` and ``ID.bvd``, without the answers.

    Call it again to finish a run that was stopped, or to add students. The files that are there stay as they are.

    Parameters
    ----------
    worksheet : str or Path
        A .bvd file, or the name of a worksheet or a lesson that comes with bvdesk.
    students : str or Path
        The class list: a table with a column ``id``.
    out : str or Path
        The assignment's folder. The key file is written there, outside ``students``.
    vary : str or list of str, optional
        What varies besides the seed, such as ``"noise = 0.1 to 0.3"``. It adds to what the worksheet says.
    id_column, encoding : str, optional
        The heading of the ids if it is not a usual one, and the list's encoding if it cannot be told.
    workers : int, optional
        How many variants are made at once. By default, one for each core.
    on_progress : callable, optional
        Is told what is happening, and the fraction that is done.

    Returns
    -------
    AssignedWork

    Raises
    ------
    InputError
        If the list, the worksheet or what varies cannot be used, or if the folder holds other work.
    """
    document = worksheet if isinstance(worksheet, Document) else _open_worksheet(Path(worksheet))
    document = replace(document, scenes=tuple(map(as_posed, document.scenes)))
    document = with_varies(document, [vary] if isinstance(vary, str) else vary)
    if document.assignment or any(scene.script.withheld for scene in document.scenes):
        raise InputError("This copy of the worksheet has no answers to mark by. Assign the one that it was made from.")
    listed = read_class_list(Path(students), id_column, encoding)
    variants = Variants(document.without_results())
    variants.check(student.id for student in listed)
    _check_keys(document)
    workers = _count_workers(document, workers)

    entries = [Student(id=each.id, name=each.name, settings=variants.settings_of(each.id)) for each in listed]
    folder = AssignmentFolder(Path(out), document, entries, inputs=[Path(students), *document.inputs()])
    listed_ids = dict.fromkeys(student.id for student in listed)
    to_make = [each for each in folder.key_file.students if each.id in listed_ids and folder.lacks_variant(each)]
    _make_all(variants, to_make, folder, workers, on_progress)

    made = dict.fromkeys(student.id for student in to_make)
    unlisted = [student.id for student in folder.key_file.students if student.id not in listed_ids]
    kept = tuple(student_id for student_id in listed_ids if student_id not in made)
    notes = (*_notes(document, listed_ids, unlisted), *_weak_keys(folder.key_file.students))
    return AssignedWork(Path(out), tuple(made), kept, notes)


def make_variant(variants: Variants, assignment_id: str, student: Student) -> Variant:
    """Run and draw one student's variant. It depends on nothing else, and writes nothing."""
    try:
        answered = _with_results(variants.document_of(student.id))
        keys = dict(_keys_of(answered))
        public = without_answers(answered)
        numbered = (
            replace(scene, script=scene.script.changed("number", number))  # a student may reorder the scenes
            for number, scene in enumerate(public.scenes, 1)
        )
        assignment = Assignment(id=assignment_id, student=student.id, name=student.name)
        public = replace(public, scenes=tuple(numbered), assignment=assignment)
        page = to_interactive(public, with_answers=False)
    except InputError as error:
        raise InputError(f"The variant of {format_value(student.id)} cannot be made. {error}") from None
    document = replace(public, scenes=tuple(map(_without_repeatable_result, public.scenes)))
    doubts = {number: problems[0] for number in keys if (problems := key_problems(answered.scenes[number - 1]))}
    return Variant(page, document, keys, doubts)


def _open_worksheet(source: Path) -> Document:
    shipped = lesson_named(source)
    return shipped.document() if shipped else load_document(source)


def _check_keys(worksheet: Document) -> None:
    """Refuse a key that names a value or a column which its scene lacks. A short run stands in for a missing result."""

    @cache
    def trial_of(study: Study) -> Result:
        brief = study.options.with_settings({"replicates": TRIAL_REPLICATES, "remedy_seconds": 0})
        return Run(replace(study, options=brief).checked()).execute(workers=1)

    for number, scene in enumerate(worksheet.scenes, 1):
        key = scene.script.number_key
        if key is None:
            continue
        try:
            if not scene.has_charts:
                key_of(scene)  # which says why there is none
            result = scene.result if scene.result and scene.is_finished else trial_of(scene.study)
            column_of(result, key)
            steps_in_question(scene.study.series[key.series - 1], key)
        except InputError as error:
            raise InputError(f"Scene {number}: {error}") from None


def _count_workers(worksheet: Document, requested: int | None) -> int:
    if requested is None:
        studies = [scene.study for scene in worksheet.scenes if scene.has_charts]
        return min((workers_that_fit(study, usable_cores(), Processes()) for study in studies), default=1)
    if not isinstance(requested, int) or not 1 <= requested <= MAX_WORKERS:
        raise SettingError("workers", f"must be a whole number from 1 to {MAX_WORKERS}, not {format_value(requested)}.")
    return requested


def _make_all(
    variants: Variants,
    students: Sequence[Student],
    folder: AssignmentFolder,
    workers: int,
    on_progress: ProgressCallback,
) -> None:
    """Make whole variants side by side in processes, since drawing is Python. One worker is this process itself."""
    workers = min(workers, max(len(students), 1))
    make = partial(make_variant, variants, folder.key_file.assignment)
    started = time.monotonic()
    on_progress(f"0 of {len(students):,} variants", 0)
    with WorkerPool() as pool, open_scheduler(workers, pool=pool) as scheduler:
        made = scheduler.map(make, students, needs_process=(lambda _: True) if workers > 1 else None)
        for n_done, (student, variant) in enumerate(zip(students, made, strict=True), 1):
            checkpoint()
            folder.add(student, variant)
            n_left = len(students) - n_done
            seconds_left = n_left * (time.monotonic() - started) / n_done if n_left and n_done >= workers else None
            progress = Progress(f"{n_done:,} of {len(students):,} variants", n_done / len(students), seconds_left)
            on_progress(str(progress), progress.share)


def _weak_keys(students: Iterable[Student]) -> list[str]:
    """Write a note for each question whose key is weak in some variants, whichever run made them."""
    doubts: defaultdict[int, dict[str, str]] = defaultdict(dict)  # by the scene's number, and then by the student
    for student in students:
        for number, doubt in student.doubts.items():
            doubts[number][student.id] = doubt
    return [
        f"Scene {number} has a weak key for {name_some(list(by_student))}. {next(iter(by_student.values()))}"
        for number, by_student in sorted(doubts.items())
    ]


def _with_results(document: Document) -> Document:
    """Run each study once, the pinned ones too, on one thread: the other cores have other students."""

    @cache
    def result_of(study: Study) -> Result:
        return Run(study.checked()).execute(workers=1)

    for index in range(len(document.scenes)):
        scene = document.scenes[index]  # an earlier scene's run may have supplied its result
        if scene.has_charts and not scene.result:
            document = document.supplied_with(result_of(scene.study))

    def with_own_pins(scene: Scene) -> Scene:
        pinned = tuple(result_of(pin.study) for pin in scene.view.pinned if scene.has_charts)
        return replace(scene, view=replace(scene.view, pinned=pinned))

    return replace(document, scenes=tuple(map(with_own_pins, document.scenes)))


def _keys_of(document: Document) -> Iterator[tuple[int, Key]]:
    for number, scene in enumerate(document.scenes, 1):
        try:
            key = key_of(scene)
        except InputError as error:
            raise InputError(f"Scene {number}: {error}") from None
        if key:
            yield number, key


def _without_repeatable_result(scene: Scene) -> Scene:
    """Drop a result that its seed gives again. A table's stays, since how many remedies are tried depends on the clock."""
    return scene if tables_of(scene.study) else replace(scene, result=None)


def _notes(worksheet: Document, listed: Iterable[str], unlisted: Sequence[str]) -> Iterator[str]:
    if rows := rows_of(redact_for_saving(worksheet)):
        yield f"Every student's .bvd file holds the rows of {rows.names}, and their page may show some."
    if renamed := [f"{file_stem(each)} for {format_value(each)}" for each in listed if file_stem(each) != each]:
        yield f"Some ids cannot be a file's name as they stand. The files are named {name_some(renamed)}."
    if unlisted:
        yield f"Students who are no longer in the list stay in the assignment: {name_some(unlisted)}."
    if not any(scene.script.question for scene in worksheet.scenes):
        yield "The worksheet asks no question, so there will be nothing to mark."
