"""The result table for LaTeX. It needs no package, and uses booktabs' rules if the document has them."""

import re
import unicodedata

from bvdesk.engine.results.result import Result
from bvdesk.export.study_file import study_text
from bvdesk.export.tables import shown_rows

_HEADINGS = {
    "bias2": "bias²",
    "bias2_plus_noise": "bias² + noise",
    "train_error": "training error",
    "error_rate": "misclassified",
    "bayes_error": "Bayes rate",
}
_COMMANDS = {
    "\\": "textbackslash", "~": "textasciitilde", "^": "textasciicircum", "<": "textless", ">": "textgreater",
    "|": "textbar", "`": "textasciigrave",
}  # fmt: skip
_MATHEMATICS = {
    "−": "-",
    "≤": r"\le",
    "≥": r"\ge",
    "≈": r"\approx",
    "≠": r"\ne",
    "√": r"\surd",
    "∞": r"\infty",
    "ς": r"\varsigma",
}
_LIKE_LATIN = dict(zip("ΑΒΕΖΗΙΚΜΝΟΡΤΧο", "ABEZHIKMNOPTXo", strict=True))


def escaped(text: str) -> str:
    return re.sub("-(?=-)", "-{}", "".join(map(_character, " ".join(unicodedata.normalize("NFC", text).split()))))


def _character(character: str) -> str:
    if character in "&%$#_{}":
        return "\\" + character
    if character in _COMMANDS:
        return f"\\{_COMMANDS[character]}{{}}"
    if character in _MATHEMATICS:
        return f"${_MATHEMATICS[character]}$"
    if character in _LIKE_LATIN:
        return _LIKE_LATIN[character]
    if greek := re.fullmatch(r"GREEK (SMALL|CAPITAL) LETTER (\w+)", unicodedata.name(character, "")):
        name = greek[2].lower().replace("lamda", "lambda")
        return f"$\\{name if greek[1] == 'SMALL' else name.capitalize()}$"
    form, plain = unicodedata.decomposition(character), unicodedata.normalize("NFKC", character)
    if form.startswith(("<super>", "<sub>")) and character not in "ªº™":
        return f"\\text{'super' if 'super' in form else 'sub'}script{{{escaped(plain)}}}"
    if form.startswith("<") and character not in "…™¼½¾":  # such as ℃ or №, which pdfLaTeX knows only spelled out
        return escaped(plain)
    return character if character.isprintable() else ""


def as_latex(result: Result) -> str:
    """Each term stands with its standard error."""
    table = result.table
    errors = {name + "_se" for name in table}
    names = [name for name in table if name not in errors and (name != "series" or len(result.steps) > 1)]
    of_text = {name for name in names if table[name].dtype.kind == "U"}
    lines = [[escaped(_HEADINGS.get(name, name.replace("_", " "))) for name in names]]
    for row in shown_rows(table):
        cells = dict(zip(table, row, strict=True))
        lines.append(
            [
                escaped(cells[name]) if name in of_text else _number(cells[name], cells.get(name + "_se"))
                for name in names
            ]
        )
    head, *body = ("{" + line[0] + "}" + "".join(f" & {cell}" for cell in line[1:]) + r" \\" for line in lines)
    comments = [*result.notes, *study_text(result.study_as_run, version=result.version).splitlines()]
    return "\n".join(
        [
            *("% " + " ".join(comment.split()) for comment in comments),
            *(rf"\providecommand{{\{rule}rule}}{{\hline}}%" for rule in ("top", "mid", "bottom")),
            r"\begin{tabular}{" + "".join("l" if name in of_text else "r" for name in names) + "}",
            *(r"\toprule", head, r"\midrule", *body, r"\bottomrule", r"\end{tabular}", ""),
        ]
    )


def _number(value: str, error: str | None) -> str:
    text = value + (rf" \pm {error}" if error else "")
    return "$" + re.sub(r"e\+?(-?)0*(\d+)", r"{\\times}10^{\1\2}", text) + "$" if value else "--"
