"""Save, open and autosave a lecture of 100 scenes with a gigabyte of distinct results. It runs on the last release too."""

import json
import os
import time
from dataclasses import replace
from pathlib import Path

from bvdesk.document import Document, Scene

if Path("bvdesk/storage").is_dir():  # the release
    from bvdesk.execution.runner import Run
    from bvdesk.storage.autosaves import AutosaveFolder, WindowState
    from bvdesk.storage.saved import load_document, save_document
    from bvdesk.study.presets import preset
else:
    from bvdesk.document.storage.autosaves import AutosaveFolder, WindowState
    from bvdesk.document.storage.saved import load_document, save_document
    from bvdesk.engine.execution.runner import Run
    from bvdesk.engine.study.presets import preset

SCENES = 100


def make_scene(seed):
    study = preset("figure-04")
    study = replace(study, options=study.options.changed("seed", seed).changed("replicates", 30))
    return Scene.of(study, Run(study).execute())


def timed(work, *arguments):
    start = time.perf_counter()
    value = work(*arguments)
    return time.perf_counter() - start, value


def file_states(folder):
    return {(path, path.stat().st_mtime_ns, path.stat().st_size) for path in folder.rglob("*") if path.is_file()}


def megabytes_for_a_title(lecture):
    autosaves = AutosaveFolder()
    autosaves.write(lecture, WindowState())
    before = file_states(autosaves.folder)
    retitled = replace(lecture.scene, script=lecture.scene.script.changed("title", "Another title"))
    autosaves.write(lecture.with_scene(retitled), WindowState(modified=True))
    return sum(size for _, _, size in file_states(autosaves.folder) - before) / 1e6


def main(folder):
    path = folder / "lecture.bvd"
    saving, _ = timed(save_document, Document(tuple(map(make_scene, range(SCENES)))), path)
    opening, lecture = timed(load_document, path)
    sizes = {"file": path.stat().st_size / 1e6, "title": megabytes_for_a_title(lecture)}
    print(json.dumps({"saving": saving, "opening": opening, **sizes}))


if __name__ == "__main__":
    main(Path(os.environ["BVDESK_DATA"]))
