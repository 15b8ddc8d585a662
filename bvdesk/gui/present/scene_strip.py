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

from bvdesk.charts.view import Focus
from bvdesk.controllers.workspace import Workspace
from bvdesk.core.errors import InputError
from bvdesk.document import Document, Scene, arranging
from bvdesk.document.narration import narrated
from bvdesk.gui.canvas.thumbnail import thumbnail
from bvdesk.gui.jobs import explained
from bvdesk.gui.widgets.basic import described, made, row
from bvdesk.gui.widgets.keys import shortcuts, with_native_keys
from bvdesk.gui.widgets.theme import Theme
from bvdesk.recognition.pad import Pad

THUMBNAIL = QSize(132, 62)
AFTER_REST = 250  # milliseconds without a change before thumbnails are drawn, one in each turn of the event loop


class _PictureAbove(QStyledItemDelegate):
    def initStyleOption(self, option: QStyleOptionViewItem, index: QModelIndex) -> None:  # type: ignore[override]
        super().initStyleOption(option, index)
        option.decorationPosition = QStyleOptionViewItem.Position.Top

    def sizeHint(self, option: QStyleOptionViewItem, index: QModelIndex) -> QSize:  # type: ignore[override]
        return THUMBNAIL + QSize(8, option.fontMetrics.height() + 12)


class SceneStrip(QWidget):
    refused = Signal(str)
    words_wanted = Signal()
    presenting_wanted = Signal()

    def __init__(self, workspace: Workspace, pad_in_view: Callable[[], Pad | None], theme: Theme) -> None:
        super().__init__()
        self._workspace, self._theme = workspace, theme
        self._drawn: list[tuple[object, QIcon]] = []  # each thumbnail, with what it shows
        self.list = described(made(QListWidget, iconSize=THUMBNAIL), "Scenes", "Drag a scene to move it.")
        self.list.setItemDelegate(_PictureAbove(self.list))
        self.list.setDragDropMode(QListWidget.DragDropMode.InternalMove)
        self.list.setHorizontalScrollBarPolicy(Qt.ScrollBarPolicy.ScrollBarAlwaysOff)
        self.list.setContextMenuPolicy(Qt.ContextMenuPolicy.ActionsContextMenu)
        self.list.setFixedWidth(THUMBNAIL.width() + 28)
        self.list.currentRowChanged.connect(workspace.go_to)
        self.list.itemDoubleClicked.connect(lambda _: self.words_wanted.emit())
        self.list.model().rowsMoved.connect(self._dropped, Qt.ConnectionType.QueuedConnection)
        self.words = self._action("Words and controls…", "Words…", "Ctrl+T", self.words_wanted.emit)
        self.add = self._arranging(
            "Add a scene", "+", "Ctrl+M", lambda document: arranging.add_scene(document, pad_in_view())
        )
        self.duplicate = self._arranging("Duplicate the scene", "×2", "Ctrl+Shift+M", arranging.duplicate_scene)
        self.earlier = self._arranging("Move the scene up", "↑", "Ctrl+Shift+PgUp", partial(_moved_by, -1))
        self.later = self._arranging("Move the scene down", "↓", "Ctrl+Shift+PgDown", partial(_moved_by, 1))
        self.delete = self._arranging("Delete the scene", "✕", "", arranging.delete_scene)
        self.present = self._action("Present", "Present", "F5", self.presenting_wanted.emit)
        layout = QVBoxLayout(self)
        layout.setContentsMargins(0, 2, 4, 4)
        layout.setSpacing(4)
        layout.addWidget(
            row(*map(_button, (self.add, self.duplicate, self.earlier, self.later, self.delete)), spacing=2)
        )
        layout.addWidget(self.list, 1)
        layout.addWidget(row(_button(self.words), _button(self.present), spacing=2))
        self._rest = QTimer(self, singleShot=True)
        self._rest.timeout.connect(self._draw_next)
        workspace.changed.connect(self._follow)
        theme.changed.connect(self._forget_pictures)
        self._follow()

    def showEvent(self, event: QShowEvent) -> None:
        self._follow()

    def _action(self, text: str, short: str, keys: str, slot: Callable[[], None]) -> QAction:
        action = QAction(text, self, iconText=short, toolTip=f"{text} ({with_native_keys(keys)})" if keys else text)
        action.setShortcuts(shortcuts(keys))
        action.triggered.connect(lambda: slot())
        self.list.addAction(action)
        return action

    def _arranging(self, text: str, short: str, keys: str, change: Callable[[Document], Document]) -> QAction:
        return self._action(text, short, keys, partial(self._arrange, text.lower(), change))

    def _arrange(self, text: str, change: Callable[[Document], Document]) -> None:
        try:
            self._workspace.arrange(text, change(self._workspace.document))
        except InputError as error:
            self.refused.emit(explained(error))

    def _dropped(self) -> None:
        self._arrange("move the scene", partial(arranging.move_scene, index=self.list.currentRow()))

    def _follow(self) -> None:
        document = self._workspace.document
        self.earlier.setEnabled(document.current > 0)
        self.later.setEnabled(document.current < len(document.scenes) - 1)
        self.delete.setEnabled(len(document.scenes) > 1)
        if not self.isVisible():
            return
        with QSignalBlocker(self.list):
            while self.list.count() > len(document.scenes):
                self.list.takeItem(self.list.count() - 1)
            while self.list.count() < len(document.scenes):
                QListWidgetItem(QIcon(thumbnail(None, THUMBNAIL, self._theme)), "", self.list)
            for number, scene in enumerate(document.scenes):
                title = narrated(scene.script.title, scene) or scene.usual_title
                self.list.item(number).setText(f"{number + 1}  {' '.join(title.split())}")
                if icon := self._icon_of(scene):
                    self.list.item(number).setIcon(icon)
            self.list.setCurrentRow(document.current)
        self._rest.start(AFTER_REST)

    def _icon_of(self, scene: Scene) -> QIcon | None:
        return next((icon for shown, icon in self._drawn if shown == (scene.result, scene.view)), None)

    def _draw_next(self) -> None:
        scenes = self._workspace.document.scenes
        wanted = [(scene.result, scene.view) for scene in scenes]
        self._drawn = [(shown, icon) for shown, icon in self._drawn if shown in wanted]
        if self.isVisible() and (scene := next((each for each in scenes if not self._icon_of(each)), None)):
            focus = Focus(scene.result, scene.view) if scene.result else None
            picture = thumbnail(scene.pad or focus, THUMBNAIL, self._theme, self.devicePixelRatioF())
            icon = QIcon(picture)
            icon.addPixmap(picture, QIcon.Mode.Selected)  # or it would be tinted
            self._drawn.append(((scene.result, scene.view), icon))
            self._follow()
            self._rest.start(1)

    def _forget_pictures(self) -> None:
        self._drawn = []
        self._follow()


def _moved_by(places: int, document: Document) -> Document:
    return arranging.move_scene(document, document.current + places)


def _button(action: QAction) -> QToolButton:
    button = QToolButton()
    button.setDefaultAction(action)
    button.setAccessibleName(action.text())
    button.setMinimumWidth(28)
    return button
