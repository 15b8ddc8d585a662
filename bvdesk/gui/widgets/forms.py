"""Forms made from the declarations of settings."""

from collections.abc import Collection, Mapping
from functools import partial

from PySide6.QtCore import Qt, Signal
from PySide6.QtWidgets import QAbstractSpinBox, QFormLayout, QWidget

from bvdesk.core.settings import Settings, Spec, field_specs
from bvdesk.gui.widgets.editors import Editor, make_editor
from bvdesk.gui.widgets.factories import NO_MARGINS, make_label, make_tool_button

LABEL_WIDTH = 15  # characters; the same in every form, so that they line up

Fields = dict[str, tuple[Spec, tuple[str, ...]]]  # each setting's spec and the choices on offer, by name


class FormLayout(QFormLayout):
    """Rows of a label and a field."""

    def __init__(self, parent: QWidget) -> None:
        super().__init__(parent)
        self.setContentsMargins(*NO_MARGINS)
        self.setVerticalSpacing(4)
        self.setFieldGrowthPolicy(QFormLayout.FieldGrowthPolicy.AllNonFixedFieldsGrow)

    def add(self, title: str, widget: QWidget) -> None:
        label = make_label(title)
        label.setToolTip(widget.toolTip())
        label.setMinimumWidth(LABEL_WIDTH * label.fontMetrics().averageCharWidth())
        self.addRow(label, widget)

    def remove_rows(self) -> None:
        while self.rowCount():
            row = self.takeRow(0)
            for item in (row.labelItem, row.fieldItem):
                if item and (widget := item.widget()):
                    widget.blockSignals(True)
                    widget.hide()
                    widget.deleteLater()  # not now: it may be the very widget whose signal led here


class Form(QWidget):
    """An editor for each setting of a `Settings` object. Rare ones are folded away until asked for, or changed."""

    edited = Signal(str, object)  # the setting's name, and its new value

    def __init__(self) -> None:
        super().__init__()
        self._layout = FormLayout(self)
        self._fields: Fields = {}
        self.editors: dict[str, Editor] = {}

    def show_settings(
        self,
        settings: Settings,
        choices: Mapping[str, tuple[str, ...]] | None = None,
        swept: Collection[str] = (),
        hidden: Collection[str] = (),
        defaults: Mapping[str, object] | None = None,
    ) -> None:
        """Show the settings' values, and rebuild the form if it needs other fields.

        `choices` narrows a setting's declared choices; one that is left with a single choice is not shown. A `swept`
        setting is shown, but greyed. `defaults` holds the values that stand in for None.
        """
        fields = _select_fields(settings, choices or {}, hidden)
        if fields != self._fields:
            self._rebuild(fields)
        for name, (spec, _) in fields.items():
            value = getattr(settings, name)
            default = defaults.get(name) if defaults else None
            if name in swept:
                self._show_as_swept(name)
            else:
                self.editors[name].show_value(default if value is None else value)
            self.editors[name].widget.setEnabled(name not in swept)
            if spec.rare and value not in (type(settings).model_fields[name].default, default):
                self._unfold()

    def title_of(self, name: str) -> str:
        spec, _ = self._fields[name]
        return spec.title

    def _show_as_swept(self, name: str) -> None:
        editor = self.editors[name]
        editor.show_value(None)
        assert isinstance(editor.widget, QAbstractSpinBox)  # only numbers are swept
        editor.widget.lineEdit().setText("swept")

    def _rebuild(self, fields: Fields) -> None:
        was_visible = self.isVisible()
        if was_visible:
            self.hide()  # or it would be laid out again for each row that comes or goes
        self._layout.remove_rows()
        self._fields = fields
        self.editors = {}
        for name, (spec, choices) in fields.items():
            editor = make_editor(spec, choices, partial(self.edited.emit, name))
            self.editors[name] = editor
            self._layout.add(spec.title, editor.widget)
            if spec.rare:
                self._layout.setRowVisible(editor.widget, False)
        if any(spec.rare for spec, _ in fields.values()):
            self._add_more_link()
        if was_visible:
            self.show()

    def _add_more_link(self) -> None:
        self._more = make_tool_button("More…", "More settings")
        self._more.setAutoRaise(True)
        self._more.setProperty("role", "link")
        self._more.setCursor(Qt.CursorShape.PointingHandCursor)
        self._more.clicked.connect(self._unfold)
        self._layout.add("", self._more)

    def _unfold(self) -> None:
        for name, (spec, _) in self._fields.items():
            if spec.rare:
                self._layout.setRowVisible(self.editors[name].widget, True)
        self._layout.setRowVisible(self._more, False)


def _select_fields(settings: Settings, choices: Mapping[str, tuple[str, ...]], hidden: Collection[str]) -> Fields:
    """Select the settings that a form shows, with the rare ones last. One without a description is not for users."""
    fields = {}
    for spec in sorted(field_specs(type(settings)).values(), key=lambda spec: spec.rare):
        offered = choices.get(spec.name, spec.choices)
        if spec.description and spec.name not in hidden and len(offered) != 1:
            fields[spec.name] = (spec, offered)
    return fields
