"""A document as the index and the arrays of a .bvd file. docs/formats.md describes the keys.

Results and tables are listed once, and scenes, pins and series refer to them by number.
"""

import copy
import math
from collections.abc import Collection, Hashable
from dataclasses import replace
from functools import cache, partial
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np

from bvdesk.charts.view import View
from bvdesk.core.assets import is_shipped
from bvdesk.datasets import Dataset
from bvdesk.datasets.missing import stand_in_for
from bvdesk.diagnosis.results import RowFindings, kept_row_findings, with_row_findings
from bvdesk.diagnosis.study_tables import tables_of
from bvdesk.diagnosis.table import Table
from bvdesk.document import Document, Scene
from bvdesk.document.assignment import Assignment
from bvdesk.document.pictures import Picture, stored_picture
from bvdesk.document.privacy.ownership import Ownership, Signatures, ownership, sign
from bvdesk.document.script import MAX_RESPONSE_LENGTH, Script
from bvdesk.document.storage.data_files import possible_locations, relative_paths
from bvdesk.document.storage.migrations import Get, Json
from bvdesk.document.storage.parts import Part, PartReader, PartWriter
from bvdesk.document.storage.result_format import decode_result, encode_result
from bvdesk.document.storage.stacks import Arrays
from bvdesk.document.storage.table_format import decode_table, encode_table
from bvdesk.document.storage.view_format import decode_view, encode_view
from bvdesk.engine.results.result import Result
from bvdesk.engine.study.naming import with_numbered_names
from bvdesk.engine.study.study import Sources, Study
from bvdesk.learners import stand_in_if_missing
from bvdesk.recognition.pad import Pad
from bvdesk.tables.frame import Frame, Outline


class SceneProgress(NamedTuple):
    """How far a stored scene has got. `study` is that of its result, or the scene's own before its first run."""

    study: Study
    is_finished: bool


class DocumentWriter:
    """Makes the index of one file.

    Parameters
    ----------
    path : Path
        Where the file will be.
    parts : Arrays or PartWriter
        What takes the results, tables and pictures: the file's own arrays, or the folder of an autosave. An autosave also
        holds what is for this user alone: the datasets that scenes remember, and where studies came from.
    """

    def __init__(self, path: Path, parts: Arrays | PartWriter) -> None:
        self._path = path
        self._store = parts.store
        self._private = isinstance(parts, PartWriter)
        self._results: list[Json] = []
        self._result_numbers: dict[Result, int] = {}
        self._tables: list[Json] = []
        self._table_numbers: dict[object, int] = {}
        self._frame_numbers: dict[Hashable, int] = {}  # which spares comparing a large table for every scene
        self._data_files: list[Path] = []

    def index(self, document: Document) -> Json:
        scenes = [self._scene(scene) for scene in document.scenes]
        return {
            "current": document.current,
            "scenes": scenes,
            "varies": list(document.varies),
            "assignment": document.assignment.mapping() if document.assignment else None,
            "results": self._results,
            "tables": self._tables,
            "routes": relative_paths(self._data_files, self._path),
        }

    def _scene(self, scene: Scene) -> Json:
        study = self._study(scene.study)
        result = self._result_number(scene.exact_result) if scene.exact_result else None
        pinned = [self._result_number(pin) for pin in scene.view.pinned]
        pad = scene.pad.model_dump(mode="json") if scene.pad else None
        entry: Json = {
            "study": study,
            "result": result,
            "view": encode_view(scene.view, pinned) | {"pad": pad},
            "text": scene.script.text,
            "script": scene.script.model_dump(mode="json", exclude={"text"}),
            "one_dataset": scene.one_dataset,
            "picture": self._picture(scene.picture) if scene.picture else None,
            "words_only": scene.words_only,
            "response": scene.response,
            "posed_study": self._study(scene.posed_study) if scene.posed_study else None,
        }
        if self._private:
            entry["remembered"] = [self._scene(earlier) for earlier in scene.remembered]
        return entry

    def _picture(self, picture: Picture) -> Json:
        entry = self._store(picture.data, lambda put: {"data": put(np.frombuffer(picture.data, np.uint8))})
        return entry | {"alt_text": picture.alt_text}

    def _study(self, study: Study) -> Json:
        self._data_files += study.data_files
        entry: Json = {
            "settings": study.mapping(),
            "tables": [self._table_number(dataset) for dataset in study.datasets],
            "proposed": [bool(series.sweep and series.sweep.proposed) for series in study.series],
        }
        summaries = [series.dataset_summaries() for series in study.series]
        if any(summaries):  # only a plug-in's dataset has them, so that the file opens without the plug-in
            entry["dataset_summaries"] = summaries
        if self._private:
            received = [isinstance(dataset, Table) and dataset.is_received for dataset in study.datasets]
            return entry | {"sources": _encode_sources(study.sources), "received": received}
        return entry | {"signatures": list(map(self._signatures, study.datasets))}

    def _signatures(self, dataset: Dataset) -> Signatures:
        """Sign the user's own table. One without its rows is made to be sent away, so it must not fetch them unasked."""
        is_own = isinstance(dataset, Table) and dataset.file and dataset.has_rows and not dataset.is_received
        return sign(dataset.mapping(), self._path) if is_own else Signatures()

    def _result_number(self, result: Result) -> int:
        if result not in self._result_numbers:
            self._result_numbers[result] = len(self._results)
            findings = kept_row_findings(result)
            entry = {
                "content": self._store(_result_key(result), partial(encode_result, result)),
                "study": self._study(result.study),
                "complete": result.complete,
                "row_findings": _encode_row_findings(findings) if findings else None,
            }
            self._results.append(entry)
        return self._result_numbers[result]

    def _table_number(self, dataset: Dataset) -> int | None:
        return self._frame_number(dataset.frame) if isinstance(dataset, Table) else None

    def _frame_number(self, frame: Frame) -> int:
        key = _table_key(frame)
        if key not in self._frame_numbers:
            self._frame_numbers[key] = self._add_table(frame)
        return self._frame_numbers[key]

    def _add_table(self, frame: Frame) -> int:
        identity = frame, frame.target_name, frame.decisions, frame.lines.tobytes()  # frames compare their data alone
        if identity not in self._table_numbers:
            self._table_numbers[identity] = len(self._tables)
            entry = self._store(_table_key(frame), partial(encode_table, frame))
            self._tables.append(entry | {"has_rows": not isinstance(frame, Outline)})
        return self._table_numbers[identity]


class DocumentReader:
    """Makes the document of one file, inside `read_archive`, which turns what it raises into messages.

    Parameters
    ----------
    index, get
        As `read_archive` gives them.
    path : Path
        Where the file is.
    parts : PartReader or None
        The parts of an autosave, which also holds what is for this user alone; see DocumentWriter.
    trusts_moves : bool
        Whether a document that the user saved elsewhere counts as their own. The window asks them instead.
    """

    def __init__(
        self,
        index: Json,
        get: Get,
        path: Path,
        parts: PartReader | None = None,
        trusts_moves: bool = False,
    ) -> None:
        self._trusts_moves = trusts_moves
        self._index = index
        self._get = get
        self._path = path.absolute()
        self._parts = parts
        self._private = parts is not None
        self._result = cache(self._read_result)
        self._table = cache(self._read_table)

    def document(self) -> Document:
        scenes = tuple(self._scene(entry) for entry in _typed(self._index, "scenes", list))
        varies = tuple(map(str, self._index.get("varies", ())))
        assignment = Assignment.parse(stored) if (stored := self._index.get("assignment")) else None
        return Document(scenes, _typed(self._index, "current", int), varies, assignment)

    def one_scene(self, number: int | None = None, with_results: bool = True) -> Scene:
        """Read one scene, by default the current one, and no array that only other scenes need."""
        entry = self._entry("scenes", self._index["current"] if number is None else number)
        if not with_results:
            view = entry["view"] | {"pinned": []} if entry["view"] else None
            entry = entry | {"result": None, "view": view}
        return self._scene(entry)

    def progress(self) -> list[SceneProgress]:
        """Tell how far each scene has got, without reading any result's arrays."""
        progress = []
        for scene in self._index["scenes"]:
            result = None if scene["result"] is None else self._entry("results", scene["result"])
            study = self._study((result or scene)["study"], check=False)
            progress.append(SceneProgress(study, is_finished=bool(result and result["complete"])))
        return progress

    def _scene(self, entry: Json) -> Scene:
        study = self._study(entry["study"], check=False)
        view = dict(entry["view"] or {})  # the file keeps the pad among the view's keys
        pad = view.pop("pad", None)
        return Scene(
            study=study,
            result=None if entry["result"] is None else self._result(entry["result"]),
            view=View().at_opening_of(study) if entry["view"] is None else decode_view(view, self._result),
            script=decode_script(entry),
            one_dataset=_typed(entry, "one_dataset", bool),
            remembered=tuple(self._scene(earlier) for earlier in entry["remembered"]) if self._private else (),
            pad=None if pad is None else Pad.parse(pad),
            picture=None if entry["picture"] is None else self._picture(entry["picture"]),
            words_only=_typed(entry, "words_only", bool),
            response=_decode_response(entry),
            posed_study=self._study(posed, check=False) if (posed := entry.get("posed_study")) else None,
        )

    def _picture(self, entry: Json) -> Picture:
        content, get = self._part(entry)
        picture = stored_picture(get(content["data"]).tobytes(), _typed(entry, "alt_text", str))
        self._note_part(entry, picture.data)
        return picture

    def _study(self, entry: Json, check: bool) -> Study:
        settings = copy.deepcopy(entry["settings"])
        data_files: list[Path] = []
        stored_series = settings.get("series", [settings])
        for number, (series, table) in enumerate(zip(stored_series, entry["tables"], strict=True)):
            summaries = entry["dataset_summaries"][number] if "dataset_summaries" in entry else []
            series["learner"] = stand_in_if_missing(series, summaries[0]["numeric_settings"] if summaries else ())
            if stand_in := stand_in_for(series["dataset"], summaries):
                series["dataset"] = stand_in
            else:
                data_files += self._restore_dataset(series["dataset"], table, entry, number)
        study = Study.parse(settings, self._path.parent, check=check)
        all_series = tuple(
            replace(series, sweep=replace(series.sweep, proposed=True)) if proposed and series.sweep else series
            for series, proposed in zip(study.series, entry["proposed"], strict=True)
        )
        if self._index.get("has_numbered_names"):
            all_series = with_numbered_names(all_series)
        if self._private:
            sources = _decode_sources(entry["sources"])
        else:
            sources = Sources(result_file=self._path, data_files=tuple(data_files))
        return replace(study, series=all_series, sources=sources)

    def _restore_dataset(self, dataset: Json, table: int, study: Json, series: int) -> list[Path]:
        """Complete a dataset's settings with where its file is now, and with a table's rows. Returns the possible files."""
        is_table = str(dataset["kind"]).strip().lower() == "table"
        candidates = []
        if file := dataset.get("file"):
            candidates = possible_locations(self._path.parent / file, self._index["routes"].get(file), self._path)
            if is_table:
                dataset["is_received"] = not (is_shipped(candidates[0]) or self._is_own(study, series, dataset))
            dataset["file"] = candidates[0]
        if is_table:  # from this file, never from the path that it names
            dataset["contents"] = self._table(table)
        return candidates

    def _is_own(self, study: Json, series: int, table: Json) -> bool:
        """Whether that series' table may be read from its file unasked."""
        if self._private:
            return not study["received"][series]
        owner = ownership(table, self._path, Signatures(*study["signatures"][series]))
        return owner is Ownership.OWN or (owner is Ownership.MOVED and self._trusts_moves)

    def _read_result(self, number: int) -> Result:
        entry = self._entry("results", number)
        content, get = self._part(entry["content"])
        result = decode_result(content, self._study(entry["study"], check=True), get)
        findings = entry["row_findings"]
        if findings and tables_of(result.study):
            result = with_row_findings(result, _decode_row_findings(findings, len(result.steps)))
        self._note_part(entry["content"], _result_key(result))
        return result

    def _read_table(self, number: int) -> Frame:
        entry = self._entry("tables", number)
        frame = decode_table(*self._part(entry))
        self._note_part(entry, _table_key(frame))
        return frame

    def _part(self, entry: Json) -> Part:
        """Find a result's content, a table or a picture: in the entry itself, or in the part that it names."""
        return self._parts.read(entry["part"]) if self._parts and "part" in entry else Part(entry, self._get)

    def _note_part(self, entry: Json, key: Hashable) -> None:
        if self._parts and "part" in entry:
            self._parts.note(key, entry["part"])

    def _entry(self, key: str, number: int) -> Json:
        if type(number) is not int or not 0 <= number < len(self._index[key]):
            raise ValueError(f"its {key} have no number {number}")
        return self._index[key][number]


def decode_script(scene: Json) -> Script:
    return Script.parse({**scene.get("script", {}), "text": _typed(scene, "text", str)})


def _decode_response(scene: Json) -> str:
    """Read a response, and keep it to what a hand-in can hold."""
    response = _typed(scene, "response", str) if "response" in scene else ""
    return response[:MAX_RESPONSE_LENGTH].encode(errors="replace").decode()


def has_charts(scene: Json) -> bool:
    """Whether a stored scene shows its result."""
    return not ((scene["view"] or {}).get("pad") or scene["picture"] or scene["words_only"])


def has_rows(index: Json) -> bool:
    return any(table.get("has_rows", "arrays" in table) for table in index["tables"])


def without_lost_results(index: Json, lost_parts: Collection[str]) -> Json:
    """Take the results whose parts are lost out of an autosave's scenes. A scene that pinned one loses its pins."""
    lost = {number for number, result in enumerate(index["results"]) if result["content"].get("part") in lost_parts}

    def mended(scene: Json) -> Json:
        if scene["result"] in lost:
            scene = scene | {"result": None}
        if scene["view"] and lost.intersection(scene["view"]["pinned"]):
            scene = scene | {"view": scene["view"] | {"pinned": [], "change_from": None}}
        return scene | {"remembered": list(map(mended, scene["remembered"]))}

    return index | {"scenes": list(map(mended, index["scenes"]))}


def _result_key(result: Result) -> Hashable:
    """Tell a result's content from any other's. Steps are compared by identity, and a renamed result has the same."""
    return result.steps, result.replicates, result.needed_no_more, result.follow_up is None


def _table_key(frame: Frame) -> Hashable:
    """Tell a frame from any other, also from one with the same data. The key keeps it alive, so its id stays its own."""
    return id(frame), frame


def _encode_row_findings(findings: RowFindings) -> Json:
    return {
        "behind_se": [error if math.isfinite(error) else None for error in findings.behind_se],
        "dominant_rows": sorted(findings.with_dominant_rows),
    }


def _decode_row_findings(entry: Json, series_count: int) -> RowFindings:
    behind_se = tuple(math.nan if error is None else float(error) for error in entry["behind_se"])
    if len(behind_se) != series_count:
        raise ValueError("its leaderboard is not of its series")
    # Older files also have a sentence that names the rows.
    return RowFindings(behind_se, frozenset((int(series), int(step)) for series, step, *_ in entry["dominant_rows"]))


def _encode_sources(sources: Sources) -> Json:
    return {
        "study_file": str(sources.study_file) if sources.study_file else None,
        "result_file": str(sources.result_file) if sources.result_file else None,
        "data_files": [str(file) for file in sources.data_files],
    }


def _decode_sources(entry: Json) -> Sources:
    study_file, result_file = (Path(entry[key]) if entry[key] else None for key in ("study_file", "result_file"))
    return Sources(study_file, result_file, tuple(Path(file) for file in entry["data_files"]))


def _typed(entry: Json, key: str, kind: type) -> Any:
    if type(entry[key]) is not kind:
        raise TypeError(f"its {key} is not of the type {kind.__name__}")
    return entry[key]
