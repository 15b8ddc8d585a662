"""Run the lessons' previews into resources/lessons/previews/, and delete those that no lesson needs any more."""

from bvdesk.document.storage.previews import FOLDER, lesson_studies, run_preview, write_preview


def main() -> None:
    FOLDER.mkdir(exist_ok=True)
    studies = lesson_studies()
    for study in studies.values():
        write_preview(run_preview(study))
    for path in set(FOLDER.glob("*.zip")) - studies.keys():
        path.unlink()


if __name__ == "__main__":
    main()
