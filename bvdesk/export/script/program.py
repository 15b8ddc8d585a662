"""Putting a script together. A user's text stands only in string literals, and never in a comment or a docstring."""

import math
from typing import Any

from sklearn.compose import ColumnTransformer
from sklearn.impute import SimpleImputer
from sklearn.model_selection import cross_validate
from sklearn.pipeline import Pipeline, make_pipeline
from sklearn.preprocessing import FunctionTransformer, OneHotEncoder, StandardScaler

from bvdesk.engine.study.options import Options
from bvdesk.export.script.choice import ChosenModel
from bvdesk.export.script.equivalents import equivalent_of
from bvdesk.export.script.reading import TableReading, is_array_column
from bvdesk.export.script.source import INDENT, Code, Expression, NoSourceError, Source, function, long_text, statement
from bvdesk.export.script.validation import Scorers, Splits
from bvdesk.learners.own import OwnModel
from bvdesk.version import __version__

_DOCSTRING = f'''"""A model from bvdesk {__version__}, for pandas and scikit-learn.

make_model() returns it unfitted. To cross-validate it, run this file, with the table's path if that is not FILE.
"""'''

_FIND_FILE = """\
    candidates = sys.argv[1:2] or [FILE, Path(__file__).with_name(FILE)]
    path = next((path for path in candidates if Path(path).is_file()), None)
    if path is None:
        sys.exit(f"The table was not found. Give its path: python {Path(__file__).name} TABLE")
    table = read_table(path)
    if len(table) != ROWS:
        print(f"Note: this table has {len(table)} rows with a target, and bvdesk's had {ROWS}.", file=sys.stderr)"""

_PRINT_NOTES = """\
    for note in NOTES:
        print("Note:", note, file=sys.stderr)"""

_CROSS_VALIDATE = """\
    scores = cross_validate(make_model(), X, y, scoring=scoring, cv=make_splits(table), error_score="raise")
    for name in scoring:
        print(f"{name}: {scores['test_' + name].mean():.4g}")"""

_PRINT_MEASUREMENT = """\
    print(f"On its own splits, bvdesk measured {MEASURED_ERROR}. With all the rows, it expects {EXPECTED_ERROR}.")"""

_PRINT_ESTIMATE = """\
    print(f"From the remedy's gain, bvdesk estimates {ESTIMATED_ERROR} on such splits.")
    print(f"With all the rows, it expects {EXPECTED_ERROR}.")"""

_RUN_MAIN = """\
if __name__ == "__main__":
    main()"""


class Program:
    """The script of one model. Raises NoSourceError if the model cannot be written with scikit-learn alone."""

    def __init__(self, model: ChosenModel, options: Options) -> None:
        table = model.table
        if table.frame.further_targets is not None:
            raise NoSourceError("it predicts several targets")
        self._model = model
        self._source = Source()
        self._equivalent = equivalent_of(model.learner, table.domain)
        self._estimator = self._source.expression(self._equivalent.estimator)
        self._reading = TableReading(table, self._source, leaves_inputs=self._caller_inputs is not None)
        self._splits = Splits(table, self._reading, self._source)
        self._scorers = Scorers(table, options, self._equivalent.estimator, model.positive, self._source)

    def write(self) -> str:
        reading = self._reading
        functions = [
            self._write_make_model(),
            *([reading.write_clean()] if reading.needs_cleaning else []),
            reading.write_read_table(),
            self._write_select_inputs(),
            self._splits.write(),
        ]
        notes = [*self._equivalent.differences, *reading.notes, *self._splits.notes, *self._scorers.notes]
        if isinstance(self._model.learner, OwnModel) and self._model.learner.fit_params:
            notes.append("The diagnosis passed fit_params to the model, and this script does not.")
        constants = self._write_constants(notes)
        main = self._write_main(bool(notes))
        head = "\n\n".join([_DOCSTRING, self._source.imports, constants])
        return "\n\n\n".join([head, *functions, main, *self._source.copies, _RUN_MAIN]) + "\n"

    @property
    def _caller_inputs(self) -> Any:
        """The X that a caller's own model takes as it is; None for a model that takes coded inputs."""
        learner = self._model.learner
        return learner.caller.inputs if isinstance(learner, OwnModel) and learner.caller else None

    @property
    def _has_expectation(self) -> bool:
        return self._scorers.is_the_loss and math.isfinite(self._model.held_out_error + self._model.error)

    def _write_constants(self, notes: list[str]) -> str:
        table = self._model.table
        reading = self._reading
        constants: dict[str, Any] = {"MODEL": long_text(self._model.name)}
        if notes:
            constants["NOTES"] = list(map(long_text, notes))
        constants["FILE"] = table.file.name if table.file else "table.csv"
        constants["ROWS"] = len(table.frame)
        if self._has_expectation:
            name = "MEASURED_ERROR" if self._model.is_measured else "ESTIMATED_ERROR"
            constants[name] = float(f"{self._model.held_out_error:.4g}")
            constants["EXPECTED_ERROR"] = float(f"{self._model.error:.4g}")
        constants["TARGET"] = reading.layout.names.get(table.frame.target_name, table.frame.target_name)
        if self._scorers.positive is not None:
            constants["POSITIVE"] = reading.class_value(self._scorers.positive)
        if self._caller_inputs is None:
            constants["NUMBERS"] = list(map(reading.name, reading.numbers))
            constants["CATEGORIES"] = list(map(reading.name, reading.categories))
        elif hasattr(self._caller_inputs, "columns"):
            constants["COLUMNS"] = list(map(str, self._caller_inputs.columns))
        return "\n".join(statement(f"{name} = ", self._source.expression(value)) for name, value in constants.items())

    def _write_make_model(self) -> str:
        summary = "Return the unfitted model. It takes a DataFrame with the table's own columns."
        if self._caller_inputs is not None:
            return function("make_model()", "Return the unfitted model.", [statement("return ", self._estimator, 1)])
        source = self._source
        statements: dict[str, Any] = {}
        parts = []
        if self._reading.numbers:
            imputer = SimpleImputer(strategy="constant", fill_value=0, add_indicator=True, keep_empty_features=True)
            statements["numbers"] = source.call(make_pipeline, StandardScaler(), imputer)
            parts.append(("numbers", Code("numbers"), Code("NUMBERS")))
        if self._reading.categories:
            frame = self._model.table.frame
            limit = frame.max_categories + 1 if max(frame.categories) > frame.max_categories else None
            statements["categories"] = OneHotEncoder(handle_unknown="ignore", sparse_output=False, max_categories=limit)
            parts.append(("categories", Code("categories"), Code("CATEGORIES")))
        statements["encode"] = source.call(ColumnTransformer, parts)
        statements["model"] = self._estimator
        steps: list[tuple[str, Expression]] = [("encode", Code("encode")), ("model", Code("model"))]
        if self._reading.needs_cleaning:
            steps.insert(0, ("clean", source.call(FunctionTransformer, Code("clean"))))
        body = [statement(f"{name} = ", source.expression(value), 1) for name, value in statements.items()]
        return function("make_model()", summary, [*body, statement("return ", source.call(Pipeline, steps), 1)])

    def _write_select_inputs(self) -> str:
        if hasattr(self._caller_inputs, "columns"):
            inputs = "table[COLUMNS]"
        elif self._caller_inputs is not None or self._reading.is_array:
            frame = self._model.table.frame
            beside = [name for name in (frame.group_column, *frame.time_columns) if name and not is_array_column(name)]
            inputs = f"table.drop(columns={self._source.text([Code('TARGET'), *beside])})"
        else:
            inputs = "table[NUMBERS + CATEGORIES]"
        return function(
            "select_inputs(table)", "Return the columns that the model takes.", [f"{INDENT}return {inputs}"]
        )

    def _write_main(self, has_notes: bool) -> str:
        source = self._source
        source.import_module("sys")
        source.import_name("pathlib", "Path")
        source.name_of(cross_validate)
        expectation = _PRINT_MEASUREMENT if self._model.is_measured else _PRINT_ESTIMATE
        body = [
            *([_PRINT_NOTES] if has_notes else []),
            _FIND_FILE,
            f"{INDENT}X = select_inputs(table)",
            f"{INDENT}y = table[TARGET]",
            statement("scoring = ", source.expression(self._scorers.by_title), 1),
            _CROSS_VALIDATE,
            *([expectation] if self._has_expectation else []),
        ]
        return function("main()", "Cross-validate the model, and print its error.", body)
