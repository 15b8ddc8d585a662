"""Run the lessons' previews into resources/lessons/previews/, and delete those that no lesson needs any more."""

import io
from zipfile import ZipFile

from bvdesk.document.storage.previews import FOLDER, lesson_studies, run_preview, write_preview


def checksums(content: bytes) -> dict[str, int]:
    return {member.filename: member.CRC for member in ZipFile(io.BytesIO(content)).infolist()}


def main() -> None:
    FOLDER.mkdir(exist_ok=True)
    studies = lesson_studies()
    for path, study in studies.items():
        before = path.read_bytes() if path.exists() else None
        write_preview(run_preview(study))
        if before and checksums(before) == checksums(path.read_bytes()):
            path.write_bytes(before)  # only the zip's dates differ, which git need not keep
    for path in set(FOLDER.glob("*.zip")) - studies.keys():
        path.unlink()


if __name__ == "__main__":
    main()
