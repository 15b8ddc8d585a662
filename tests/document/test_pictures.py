"""Pictures as people have them, and scenes without charts in a file."""

import io
import zipfile
from dataclasses import replace

import numpy as np
import pytest
from PIL import ExifTags, Image

import bvdesk
from bvdesk.charts.view import View
from bvdesk.core.errors import InputError
from bvdesk.document import Document, SceneKind, edits, pictures, scene_order
from bvdesk.document.pictures import import_picture, read_picture
from bvdesk.document.storage.saved import check_holds_no_lecture, load_document, save_document
from tests.document.privacy.marked import holds_marker, staff, staff_study

RED, BLUE = (255, 0, 0, 255), (0, 0, 255, 255)


def flag(size=(64, 32)):
    """Red on the left, and blue on the right."""
    image = Image.new("RGB", size, "blue")
    image.paste("red", (0, 0, size[0] // 2, size[1]))
    return image


def encoded(image, kind="PNG", **options):
    buffer = io.BytesIO()
    image.save(buffer, kind, **options)
    return buffer.getvalue()


@pytest.mark.parametrize(
    ("kind", "mode"),
    [*((kind, "RGB") for kind in pictures.FORMATS), ("JPEG", "CMYK"), ("TIFF", "CMYK"), ("PNG", "P"), ("PNG", "RGBA")],
)
def test_every_format_keeps_its_colours(kind, mode):
    pixels = import_picture(encoded(flag().convert(mode), kind), "flag").pixels()
    assert pixels.shape == (32, 64, 4)
    np.testing.assert_allclose([pixels[16, 8], pixels[16, 56]], [RED, BLUE], atol=6)


def test_transparency_and_deep_grays_are_kept():
    assert import_picture(encoded(Image.new("LA", (2, 2), (9, 0))), "clear").pixels()[0, 0, 3] == 0
    ramp = Image.fromarray(np.array([[0, 13107, 65535]], np.uint16))
    assert import_picture(encoded(ramp), "ramp").pixels()[0, :, 0].tolist() == [0, 51, 255]


@pytest.mark.parametrize("kind", ["JPEG", "PNG", "WEBP", "TIFF"])
def test_a_photograph_is_turned_upright_and_loses_its_metadata(kind):
    exif = Image.Exif()
    exif[ExifTags.Base.Orientation] = 6  # to be turned clockwise
    exif[ExifTags.Base.Artist] = "Zebediah"
    exif[ExifTags.IFD.GPSInfo] = {ExifTags.GPS.GPSMapDatum: "Zebediah's house"}
    original = encoded(flag(), kind, exif=exif.tobytes(), comment="Zebediah")
    picture = import_picture(original, "photo")
    np.testing.assert_allclose([picture.pixels()[8, 16], picture.pixels()[56, 16]], [RED, BLUE], atol=6)
    assert b"Zebediah" in original and b"Zebediah" not in picture.data
    assert not Image.open(io.BytesIO(picture.data)).getexif()


def test_a_large_picture_is_scaled_down_and_a_huge_one_refused(monkeypatch):
    wide = encoded(flag((5120, 100)))
    picture = import_picture(wide, "wide.png")
    assert (picture.width, picture.height) == (2560, 50)
    monkeypatch.setattr(pictures, "MAX_FILE_PIXELS", 500_000)
    with pytest.raises(InputError, match=r"wide\.png has more than"):
        import_picture(wide, "wide.png")


@pytest.mark.parametrize(
    ("content", "cause"),
    [
        (b"<svg/>", "is not a PNG, JPEG"),
        (encoded(flag())[:60], "truncated or damaged"),
        (encoded(flag(), "ICO"), "is not a PNG"),
    ],
    ids=["text", "cut", "icon"],
)
def test_a_bad_file_is_named(tmp_path, content, cause):
    (tmp_path / "bad.png").write_bytes(content)
    with pytest.raises(InputError, match=rf"bad\.png .*{cause}"):
        read_picture(tmp_path / "bad.png")


@pytest.fixture
def slides():
    picture = import_picture(encoded(flag()), "flag", "A flag")
    first = edits.set_picture(scene_order.blank_scene(View()), picture)
    return scene_order.add_words_scene(scene_order.duplicate_scene(Document((first,))))


def test_slides_are_saved_with_each_picture_once(slides, tmp_path):
    save_document(slides, path := tmp_path / "slides.bvd")
    scenes = load_document(path).scenes
    assert [scene.kind for scene in scenes] == [SceneKind.PICTURE, SceneKind.PICTURE, SceneKind.WORDS]
    assert scenes[1].picture == slides.scenes[0].picture and len(zipfile.ZipFile(path).namelist()) == 2


def test_a_result_does_not_replace_a_file_of_one_picture(slides, tmp_path):
    save_document(Document(slides.scenes[:1]), path := tmp_path / "slide.bvd")
    with pytest.raises(InputError, match="would replace"):
        check_holds_no_lecture(path)


def test_a_damaged_picture_in_a_document_is_reported(slides, tmp_path):
    scene = slides.scenes[0]
    damaged = replace(scene, picture=replace(scene.picture, data=scene.picture.data[:60]))
    save_document(Document((damaged,)), path := tmp_path / "slide.bvd")
    with pytest.raises(InputError, match=r"slide\.bvd is damaged: one of its pictures"):
        load_document(path)


def test_a_scene_without_charts_takes_nothing_of_a_table_into_the_file(slides, tmp_path):
    path = tmp_path / "out.bvd"
    bvdesk.run(staff_study(staff(tmp_path / "staff.csv"), advice=False)).save(path)
    diagnosis = edits.pin(load_document(path).scene)
    assert holds_marker(path)
    hidden = (edits.show_words_only(diagnosis), edits.set_picture(diagnosis, slides.scenes[0].picture))
    path = tmp_path / "slides.bvd"
    assert not save_document(Document(hidden), path)
    assert not holds_marker(path) and b"staff" not in zipfile.ZipFile(path).read("result.json")
    assert [scene.results for scene in load_document(path).scenes] == [[], []]
