from dataclasses import replace

from bvdesk.document import Document
from bvdesk.gui.canvas.thumbnail import draw_thumbnail
from bvdesk.gui.present.scene_strip import THUMBNAIL_SIZE
from bvdesk.recognition.pad import Pad

ONE = Pad(strokes=(((200, 80), (200, 330)),))
SEVEN = Pad(strokes=(((100, 80), (260, 84), (160, 330)),))


def test_each_drawing_has_its_own_thumbnail_which_follows_the_pad(window, qtbot):
    def shows(*pads):
        icons = [window.scenes.list.item(row).icon().pixmap(THUMBNAIL_SIZE).toImage() for row in range(len(pads))]
        return icons == [draw_thumbnail(pad, THUMBNAIL_SIZE, window.theme).toImage() for pad in pads]

    scenes = tuple(replace(window.workspace.scene, pad=pad) for pad in (ONE, SEVEN))
    window.workspace.start(Document(scenes))
    qtbot.waitUntil(lambda: shows(ONE, SEVEN), timeout=30_000)
    window.draw.model.set("write", SEVEN)
    qtbot.waitUntil(lambda: shows(SEVEN, SEVEN), timeout=30_000)
