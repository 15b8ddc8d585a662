"""The strip of a document's scenes."""

from collections.abc import Callable
from functools import partial

from PySide6.QtCore import QModelIndex, QSignalBlocker, QSize, Qt, QTimer, Signal
from PySide6.QtGui import QAction, QIcon, QShowEvent
from PySide6.QtWidgets import (
    QListWidget,
    QListWidgetItem,
    QStyledItemDelegate,
    QStyleOptionViewItem,
    QToolButton,
    QVBoxLayout,
    QWidget,
)

from bvdesk.charts.focus import Focus
from bvdesk.controllers.jobs import describe_error
from bvdesk.controllers.workspace import Workspace
from bvdesk.core.errors import InputError
from bvdesk.document import Document, Scene, scene_order
from bvdesk.document.narration import fill_placeholders
from bvdesk.gui.canvas.thumbnail import draw_thumbnail
from bvdesk.gui.widgets.factories import describe, fill_layout, make_row, make_widget
from bvdesk.gui.widgets.keys import shortcuts, with_native_keys
from bvdesk.gui.widgets.theme import Theme
from bvdesk.recognition.pad import Pad

THUMBNAIL_SIZE = QSize(132, 62)
LIST_PADDING = 28  # pixels beside a thumbnail, for the frame and the scroll bar
THUMBNAIL_DELAY_MS = 250  # without a change, before thumbnails are drawn, one in each turn of the event loop


class _IconAboveText(QStyledItemDelegate):
    def initStyleOption(self, option: QStyleOptionViewItem, index: QModelIndex) -> None:  # type: ignore[override]
        super().initStyleOption(option, index)
        option.decorationPosition = QStyleOptionViewItem.Position.Top

    def sizeHint(self, option: QStyleOptionViewItem, index: QModelIndex) -> QSize:  # type: ignore[override]
        return THUMBNAIL_SIZE + QSize(8, option.fontMetrics.height() + 12)


class SceneStrip(QWidget):
    """A list of the scenes with their thumbnails, and the actions that add, move, delete and present them."""

    refused = Signal(str)
    script_dialog_requested = Signal()
    presentation_requested = Signal()

    def __init__(self, workspace: Workspace, pad_in_view: Callable[[], Pad | None], theme: Theme) -> None:
        super().__init__()
        self._workspace = workspace
        self._pad_in_view = pad_in_view
        self._theme = theme
        self._thumbnails: list[tuple[object, QIcon]] = []  # each after its `_thumbnail_key`
        self._thumbnail_timer = QTimer(self, singleShot=True)
        self._thumbnail_timer.timeout.connect(self._draw_next_thumbnail)
        self._make_list()
        self._make_actions()
        top = _make_button_row(self.add, self.duplicate, self.earlier, self.later, self.delete)
        bottom = _make_button_row(self.edit_script, self.present)
        fill_layout(QVBoxLayout(self), top, self.list, bottom, expanding=self.list, margins=(0, 2, 4, 4), spacing=4)
        workspace.changed.connect(self._refresh)
        theme.changed.connect(self._forget_thumbnails)
        self._refresh()

    def _make_list(self) -> None:
        self.list = describe(make_widget(QListWidget, iconSize=THUMBNAIL_SIZE), "Scenes", "Drag a scene to move it.")
        self.list.setItemDelegate(_IconAboveText(self.list))
        self.list.setDragDropMode(QListWidget.DragDropMode.InternalMove)
        self.list.setHorizontalScrollBarPolicy(Qt.ScrollBarPolicy.ScrollBarAlwaysOff)
        self.list.setContextMenuPolicy(Qt.ContextMenuPolicy.ActionsContextMenu)
        self.list.setFixedWidth(THUMBNAIL_SIZE.width() + LIST_PADDING)
        self.list.currentRowChanged.connect(self._workspace.go_to)
        self.list.itemDoubleClicked.connect(lambda _: self.script_dialog_requested.emit())
        self.list.model().rowsMoved.connect(self._move_dropped_scene, Qt.ConnectionType.QueuedConnection)

    def _make_actions(self) -> None:
        self.edit_script = self._add_action(
            "Words and controls…", "Words…", "Ctrl+T", self.script_dialog_requested.emit
        )
        self.add = self._add_edit_action("Add a scene", "+", "Ctrl+M", self._add_scene)
        self.duplicate = self._add_edit_action("Duplicate the scene", "×2", "Ctrl+Shift+M", scene_order.duplicate_scene)
        self.earlier = self._add_edit_action("Move the scene up", "↑", "Ctrl+Shift+PgUp", partial(_move_by, -1))
        self.later = self._add_edit_action("Move the scene down", "↓", "Ctrl+Shift+PgDown", partial(_move_by, 1))
        self.delete = self._add_edit_action("Delete the scene", "✕", "", scene_order.delete_scene)
        self.present = self._add_action("Present", "Present", "F5", self.presentation_requested.emit)

    def _add_action(self, text: str, button_text: str, keys: str, slot: Callable[[], None]) -> QAction:
        tip = f"{text} ({with_native_keys(keys)})" if keys else text
        action = QAction(text, self, iconText=button_text, toolTip=tip)
        action.setShortcuts(shortcuts(keys))
        action.triggered.connect(lambda: slot())
        self.list.addAction(action)
        return action

    def _add_edit_action(
        self, text: str, button_text: str, keys: str, change: Callable[[Document], Document]
    ) -> QAction:
        return self._add_action(text, button_text, keys, partial(self._edit_document, text.lower(), change))

    def _edit_document(self, undo_text: str, change: Callable[[Document], Document]) -> None:
        try:
            self._workspace.arrange(undo_text, change(self._workspace.document))
        except InputError as error:
            self.refused.emit(describe_error(error))

    def _add_scene(self, document: Document) -> Document:
        return scene_order.add_scene(document, self._pad_in_view())

    def _move_dropped_scene(self) -> None:
        self._edit_document("move the scene", lambda document: scene_order.move_scene(document, self.list.currentRow()))

    def showEvent(self, event: QShowEvent) -> None:
        self._refresh()

    def _refresh(self) -> None:
        document = self._workspace.document
        self.earlier.setEnabled(document.current > 0)
        self.later.setEnabled(document.current < len(document.scenes) - 1)
        self.delete.setEnabled(len(document.scenes) > 1)
        if self.isVisible():
            with QSignalBlocker(self.list):
                self._fill_list(document)
            self._thumbnail_timer.start(THUMBNAIL_DELAY_MS)

    def _fill_list(self, document: Document) -> None:
        while self.list.count() > len(document.scenes):
            self.list.takeItem(self.list.count() - 1)
        while self.list.count() < len(document.scenes):
            QListWidgetItem(QIcon(draw_thumbnail(None, THUMBNAIL_SIZE, self._theme)), "", self.list)
        for index, scene in enumerate(document.scenes):
            title = fill_placeholders(scene.script.title, scene) or scene.default_title
            self.list.item(index).setText(f"{index + 1}  {' '.join(title.split())}")
            if icon := self._find_thumbnail(scene):
                self.list.item(index).setIcon(icon)
        self.list.setCurrentRow(document.current)

    def _find_thumbnail(self, scene: Scene) -> QIcon | None:
        return next((icon for key, icon in self._thumbnails if key == _thumbnail_key(scene)), None)

    def _draw_next_thumbnail(self) -> None:
        scenes = self._workspace.document.scenes
        keys_in_use = [_thumbnail_key(scene) for scene in scenes]
        self._thumbnails = [(key, icon) for key, icon in self._thumbnails if key in keys_in_use]
        scene = next((scene for scene in scenes if not self._find_thumbnail(scene)), None)
        if scene is None or not self.isVisible():
            return
        focus = Focus(scene.result, scene.view) if scene.result else None
        pixmap = draw_thumbnail(scene.pad or focus, THUMBNAIL_SIZE, self._theme, self.devicePixelRatioF())
        icon = QIcon(pixmap)
        icon.addPixmap(pixmap, QIcon.Mode.Selected)  # or it would be tinted
        self._thumbnails.append((_thumbnail_key(scene), icon))
        self._refresh()
        self._thumbnail_timer.start(1)

    def _forget_thumbnails(self) -> None:
        self._thumbnails = []
        self._refresh()


def _thumbnail_key(scene: Scene) -> object:
    """Return what a scene's thumbnail is drawn from. Scenes with equal keys share one."""
    return scene.pad or (scene.result, scene.view)


def _move_by(offset: int, document: Document) -> Document:
    return scene_order.move_scene(document, document.current + offset)


def _make_button_row(*actions: QAction) -> QWidget:
    buttons = []
    for action in actions:
        button = make_widget(QToolButton, accessibleName=action.text(), minimumWidth=28)
        button.setDefaultAction(action)
        buttons.append(button)
    return make_row(*buttons, spacing=2)
