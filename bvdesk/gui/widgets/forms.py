"""Forms made from the declarations of settings."""

from collections.abc import Collection, Iterator, Mapping
from contextlib import contextmanager
from functools import partial

from PySide6.QtCore import Qt, Signal
from PySide6.QtWidgets import QFormLayout, QToolButton, QWidget

from bvdesk.core.settings import Settings, Spec, specs
from bvdesk.gui.widgets.basic import described, made, plain_label
from bvdesk.gui.widgets.editors import Editor, editor_for

LABEL_WIDTH = 15  # characters; the same in every form, so that they line up


class Rows(QFormLayout):
    def __init__(self, parent: QWidget) -> None:
        super().__init__(parent)
        self.setContentsMargins(0, 0, 0, 0)
        self.setVerticalSpacing(4)
        self.setFieldGrowthPolicy(QFormLayout.FieldGrowthPolicy.AllNonFixedFieldsGrow)

    def add(self, title: str, widget: QWidget) -> None:
        label = plain_label(title)
        label.setToolTip(widget.toolTip())
        label.setMinimumWidth(LABEL_WIDTH * label.fontMetrics().averageCharWidth())
        self.addRow(label, widget)


class Form(QWidget):
    edited = Signal(str, object)

    def __init__(self) -> None:
        super().__init__()
        self._rows = Rows(self)
        self._shape: dict[str, tuple[Spec, tuple[str, ...]]] = {}
        self.editors: dict[str, Editor] = {}
        self._rare: list[QWidget] = []

    def show_settings(
        self,
        settings: Settings,
        offered: Mapping[str, tuple[str, ...]] | None = None,
        swept: Collection[str] = (),
        hidden: Collection[str] = (),
        usual: Mapping[str, object] | None = None,  # defaults that are not the declared ones
    ) -> None:
        """`offered` narrows choices; a setting left with one is not shown. A swept setting is shown, but greyed."""
        shown = {
            name: (spec, choices)
            for name, spec in specs(type(settings)).items()
            if len(choices := (offered or {}).get(name, spec.choices)) != 1 and spec.description and name not in hidden
        }
        if shown != self._shape:
            with _out_of_sight(self):
                self._build(shown)
        for name, editor in self.editors.items():
            value = getattr(settings, name)
            editor.show(None if name in swept else (usual or {}).get(name) if value is None else value)
            editor.widget.setEnabled(name not in swept)
            if name in swept:
                editor.widget.lineEdit().setText("swept")  # type: ignore[attr-defined]
            if editor.widget in self._rare and value not in (
                type(settings).model_fields[name].default,
                (usual or {}).get(name),
            ):
                self._unfold()

    def title_of(self, name: str) -> str:
        return self._shape[name][0].title

    def _build(self, shown: dict[str, tuple[Spec, tuple[str, ...]]]) -> None:
        while self._rows.rowCount():
            taken = self._rows.takeRow(0)
            for item in (taken.labelItem, taken.fieldItem):
                if item and (widget := item.widget()):
                    widget.blockSignals(True)
                    widget.hide()
                    widget.deleteLater()  # it may be the very widget whose signal led here
        self._shape, self.editors, self._rare = shown, {}, []
        for name, (spec, choices) in sorted(shown.items(), key=lambda item: item[1][0].rare):
            editor = self.editors[name] = editor_for(spec, choices, partial(self.edited.emit, name))
            self._rows.add(spec.title, editor.widget)
            if spec.rare:
                self._rare.append(editor.widget)
                self._rows.setRowVisible(editor.widget, False)
        if self._rare:
            self._more = described(made(QToolButton, text="More…", autoRaise=True), "More settings")
            self._more.setProperty("role", "link")
            self._more.setCursor(Qt.CursorShape.PointingHandCursor)
            self._more.clicked.connect(self._unfold)
            self._rows.add("", self._more)

    def _unfold(self) -> None:
        for widget in self._rare:
            self._rows.setRowVisible(widget, True)
        self._rows.setRowVisible(self._more, False)


@contextmanager
def _out_of_sight(widget: QWidget) -> Iterator[None]:
    """In sight, it would be laid out again for each row that comes or goes."""
    if was_visible := widget.isVisible():
        widget.hide()
    yield
    if was_visible:
        widget.show()
