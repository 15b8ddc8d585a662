"""Which rows go into a file, what its user is told of them, and who may read it."""

import os
import stat
import sys
from collections.abc import Callable, Collection, Iterable
from dataclasses import dataclass, replace
from functools import cache, partial
from pathlib import Path

from bvdesk.core.files import stamp_of
from bvdesk.core.safe_write import ANYONE, OWNER_ONLY
from bvdesk.core.windows_paths import IS_WINDOWS, openable_path, real_path
from bvdesk.diagnosis.redaction import study_without_rows, without_rows
from bvdesk.diagnosis.study_tables import tables_of
from bvdesk.diagnosis.table import Table
from bvdesk.document import Document, Scene
from bvdesk.document.scene_order import blank_scene
from bvdesk.engine.results.result import Result
from bvdesk.engine.study.study import Study
from bvdesk.tables.frame import Frame


@dataclass(frozen=True)
class RowsInside:
    """The users' tables whose rows a file holds. It is false if there are none."""

    tables: tuple[Table, ...] = ()
    sources: tuple[Path, ...] = ()  # the files that those rows came from

    @classmethod
    def of(cls, studies: Iterable[Study]) -> "RowsInside":
        tables: dict[Frame, Table] = {}
        sources: dict[Path | None, None] = {}
        for study in studies:
            for table in tables_of(study):
                if table.has_private_rows:
                    tables.setdefault(table.frame, table)
                    is_from_own_file = table.file and not table.is_received
                    sources[table.file if is_from_own_file else study.sources.result_file] = None
        return cls(tuple(tables.values()), tuple(filter(None, sources)))

    def __bool__(self) -> bool:
        return bool(self.tables)

    @property
    def names(self) -> str:
        """The tables in words, such as "/data/staff.csv and the data that were given in Python"."""
        return " and ".join(dict.fromkeys(map(_name_of, self.tables)))

    def stored_in(self, path: Path) -> str:
        """The sentence that tells the user of the rows in a document; empty if there are none."""
        return f"{path.name} holds the rows of {self.names}." if self else ""

    def shown_in(self, path: Path) -> str:
        """The sentence that tells the user of the rows in an export; empty if there are none."""
        return f"{path.name} shows single rows of {self.names}." if self else ""

    def permissions(self, path: Path) -> int:
        """The most that a file at `path` may allow, so that it is no more open than its sources."""
        if IS_WINDOWS:  # there, the folder decides
            return ANYONE
        allowed = ANYONE
        for source in self.sources:
            allowed &= _permissions_like(source, real_path(path).parent)
        return allowed


def redact_for_saving(document: Document, with_rows: bool = True) -> Document:
    """The document as a .bvd file holds it: with the rows of the tables that its scenes show, or with none.

    A pin needs no rows. One that is of a table which no scene shows cannot be drawn, and is left out. So is a diagnosis that
    lies unseen behind a scene's words, picture or drawing.
    """
    document = without_hidden_diagnoses(document)
    shown = [table for scene in document.scenes for table in tables_of(scene.study)]
    kept = {table.frame for table in shown} if with_rows else set()
    return _redact(without_hidden_pins(document), kept)


def without_table_paths(document: Document) -> Document:
    """Keep each table's rows but not its file's path, which names the folders of whoever made the document."""

    def pathless(study: Study) -> Study:
        return study.with_datasets({table: table.model_copy(update={"file": None}) for table in tables_of(study)})

    return _map_studies(document, pathless, lambda result: replace(result, study=pathless(result.study)))


def redact_for_autosave(document: Document) -> Document:
    """The document as an autosave holds it: with the rows that it needs to reopen as it was.

    A table that was left, or that is alone and has no result yet, is read from its file again.
    """
    tables = [table for scene in document.scenes for table in tables_of(scene.study)]
    if len(document.scenes) == 1 and document.scene.result is None:
        tables = [table for table in tables if table.is_received or not stamp_of(table.file)]
    return _redact(document, {table.frame for table in tables})


def rows_of(stored: Document) -> RowsInside:
    """Find the rows in a document that `redact_for_saving` gave. Its results and pins have no others than its scenes' studies."""
    return RowsInside.of(scene.study for scene in stored.scenes)


def hides_a_diagnosis(scene: Scene) -> bool:
    """Whether a scene without charts has the study, or the result, of a private table."""
    studies = () if scene.has_charts else (scene.study, (scene.result or scene).study)
    return any(table.is_private for study in studies for table in tables_of(study))


def without_hidden_diagnoses(document: Document) -> Document:
    """Put a blank study in the place of each private one that a scene hides, since its author may have forgotten it."""

    def cleared(scene: Scene) -> Scene:
        blank = blank_scene(scene.view)
        return replace(scene, study=blank.study, result=None, view=replace(blank.view, pinned=scene.view.pinned))

    scenes = (cleared(scene) if hides_a_diagnosis(scene) else scene for scene in document.scenes)
    return replace(document, scenes=tuple(scenes))


def without_hidden_pins(document: Document) -> Document:
    """Drop the pins of private tables that no scene shows, since those cannot be drawn."""
    studies = [study for scene in document.scenes for study in (scene.study, (scene.result or scene).study)]
    shown = [table for study in studies for table in tables_of(study)]

    def can_be_drawn(pin: Result) -> bool:
        private = [table for table in tables_of(pin.study) if table.is_private]
        return not private or any(table.has_same_units(other) for table in private for other in shown)

    def with_drawn_pins(scene: Scene) -> Scene:
        return replace(scene, view=replace(scene.view, pinned=tuple(filter(can_be_drawn, scene.view.pinned))))

    return replace(document, scenes=tuple(map(with_drawn_pins, document.scenes)))


def _redact(document: Document, kept: Collection[Frame]) -> Document:
    """Take the rows out of every table in the document, other than the `kept` ones."""

    def without_what_needs_rows(scene: Scene) -> Scene:
        remembered = [earlier for earlier in scene.remembered if all(table.file for table in tables_of(earlier.study))]
        posed = scene.posed_study
        poses_other_rows = posed and any(table.is_private and table.frame not in kept for table in tables_of(posed))
        return replace(
            scene,
            posed_study=None if poses_other_rows else posed,
            remembered=tuple(map(without_what_needs_rows, remembered)),
        )

    document = replace(document, scenes=tuple(map(without_what_needs_rows, document.scenes)))
    return _map_studies(document, partial(study_without_rows, kept=kept), partial(without_rows, kept=kept))


def _map_studies(
    document: Document, change_study: Callable[[Study], Study], change_result: Callable[[Result], Result]
) -> Document:
    """Change every study and result that a file would hold: of the scenes, their questions, their pins and their memory."""
    change_once = cache(change_result)  # so that a result which scenes or pins share stays one object

    def change_scene(scene: Scene) -> Scene:
        return replace(
            scene,
            study=change_study(scene.study),
            posed_study=change_study(scene.posed_study) if scene.posed_study else None,
            result=change_once(scene.result) if scene.result else None,
            view=replace(scene.view, pinned=tuple(map(change_once, scene.view.pinned))),
            remembered=tuple(map(change_scene, scene.remembered)),
        )

    return replace(document, scenes=tuple(map(change_scene, document.scenes)))


def _name_of(table: Table) -> str:
    if table.file is None:
        return "the data that were given in Python"
    return f"the {table.file.name} that came with the document" if table.is_received else str(table.file)


def _permissions_like(source: Path, folder: Path) -> int:
    """The permissions of `source`, for a new file in `folder`. Another group than the source's counts as anyone."""
    try:
        status = openable_path(source).stat()
        folder_status = folder.stat()
    except OSError:
        return OWNER_ONLY
    inherits_group = folder_status.st_mode & stat.S_ISGID or sys.platform == "darwin"
    group = folder_status.st_gid if inherits_group else os.getegid()
    for_others = status.st_mode & stat.S_IRWXO
    for_group = status.st_mode & stat.S_IRWXG if group == status.st_gid else for_others << 3
    return OWNER_ONLY | for_group | for_others
