"""Formulas in x, as people type them. A formula is parsed into calls of numpy's functions, and never run as code.

From the loosest binding to the tightest::

    comparison = sum {("<" | "<=" | ">" | ">=") sum}
    sum        = product {("+" | "-") product}
    product    = signed {("*" | "/" | "%") signed | power}
    signed     = {"+" | "-"} power
    power      = atom ["^" signed]
    atom       = number | "x" | constant | "(" comparison ")" | "|" comparison "|" | function arguments
"""

from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from functools import lru_cache
from itertools import pairwise

import numpy as np

from bvdesk.core.samples import Array
from bvdesk.datasets.curve.formula_tokens import CONSTANTS, FUNCTIONS, FormulaError, Kind, Token, tokenise

MAX_LENGTH = 500  # characters
MAX_DEPTH = 30  # brackets, functions and powers within one another

_COMPARISONS = {"<": np.less, "<=": np.less_equal, ">": np.greater, ">=": np.greater_equal}
_SUMS = {"+": np.add, "-": np.subtract}
_PRODUCTS = {"*": np.multiply, "/": np.divide, "%": np.mod}
_CLOSING = {"(": ")", "[": "]", "{": "}", "|": "|"}


@dataclass(frozen=True)
class _Call:
    function: Callable[..., Array]
    n_arguments: int  # taken from the stack


@dataclass(frozen=True)
class Formula:
    """A function of x. Its steps are in postfix order: a number, None for x, or a call."""

    steps: tuple[float | _Call | None, ...]

    def __call__(self, x: Array) -> Array:
        """Evaluate the formula. The result is NaN or infinite where it has no finite value."""
        stack: list[Array] = []
        with np.errstate(all="ignore"):
            for step in self.steps:
                if isinstance(step, _Call):
                    stack[-step.n_arguments :] = [step.function(*stack[-step.n_arguments :])]
                else:
                    stack.append(np.asarray(x if step is None else step, float))
        return np.broadcast_to(stack[0], np.shape(x)).astype(float)


@lru_cache(maxsize=64)
def parse_formula(text: str) -> Formula:
    """Parse a formula in x. Raises FormulaError, which says where the mistake is."""
    if len(text) > MAX_LENGTH:
        raise FormulaError(f"has {len(text):,} characters; the limit is {MAX_LENGTH}", MAX_LENGTH, len(text))
    return _Parser(tokenise(text)).parse()


class _Parser:
    """A recursive-descent parser. Each rule of the grammar is a method, which reads its tokens and appends their steps."""

    def __init__(self, tokens: list[Token]) -> None:
        self._tokens = tokens
        self._position = 0
        self._steps: list[float | _Call | None] = []
        self._open_brackets: list[str] = []
        self._depth = 0

    def parse(self) -> Formula:
        if self._next.kind is Kind.END:
            raise self._next.error("is empty; type one such as sin(2πx)")
        self._comparison()
        if self._next.kind is not Kind.END:
            raise self._unexpected_token_error()
        return Formula(tuple(self._steps))

    @property
    def _next(self) -> Token:
        return self._tokens[self._position]

    @property
    def _last(self) -> Token:
        return self._tokens[self._position - 1]

    def _take(self) -> Token:
        self._position += 1
        return self._last

    def _emit(self, function: Callable[..., Array], n_arguments: int) -> None:
        self._steps.append(_Call(function, n_arguments))

    @contextmanager
    def _nested(self) -> Iterator[None]:
        self._depth += 1
        if self._depth > MAX_DEPTH:
            raise self._last.error(f"is nested too deeply; the limit is {MAX_DEPTH} levels")
        yield
        self._depth -= 1

    def _comparison(self) -> None:
        """Read a chain of comparisons. 0 < x < 1 is 1 where both hold, and 0 elsewhere."""
        self._sum()
        tests = []
        while self._next.text in _COMPARISONS:
            tests.append(_COMPARISONS[self._take().text])
            self._sum()
        if tests:
            self._emit(_ComparisonChain(tuple(tests)), len(tests) + 1)

    def _sum(self) -> None:
        self._product()
        while self._next.text in _SUMS:
            function = _SUMS[self._take().text]
            self._product()
            self._emit(function, 2)

    def _product(self) -> None:
        self._signed()
        while self._next.text in _PRODUCTS or self._factor_follows():
            operator = self._take().text if self._next.text in _PRODUCTS else "*"
            self._signed()
            self._emit(_PRODUCTS[operator], 2)
            if operator == "/" and self._factor_follows() and self._next.start == self._last.end:
                raise self._next.error("can be read in two ways; write a/(b·c), or a/b·c")

    def _factor_follows(self) -> bool:
        """Tell whether a factor comes next without a sign, as in 2x. A bar that closes an open one starts no factor."""
        token = self._next
        if token.kind is Kind.NUMBER and (self._last.kind is Kind.NUMBER or self._last.text == "x"):
            raise token.error("needs a sign, such as * or ^, before this number")
        closes = token.text == "|" and self._open_brackets[-1:] == ["|"]
        return token.kind in (Kind.NUMBER, Kind.NAME) or (token.text in _CLOSING and not closes)

    def _signed(self) -> None:
        is_negative = False
        while self._next.text in _SUMS:
            if self._take().text == "-":
                is_negative = not is_negative
        self._power()
        if is_negative:
            self._emit(np.negative, 1)

    def _power(self) -> None:
        first_step = len(self._steps)
        self._atom()
        if self._next.text != "^":
            return
        base_is_constant = None not in self._steps[first_step:]
        is_superscript = self._take().is_superscript
        with self._nested():
            self._signed()
        self._emit(np.power, 2)
        factor_touches = self._next.text in ("x", "pi") and self._next.start == self._last.end
        if factor_touches and base_is_constant and not is_superscript and self._last.kind is not Kind.SIGN:
            raise self._next.error("can be read in two ways; write a^(b·c), or a^b·c")

    def _atom(self) -> None:
        token = self._next
        if token.kind is Kind.NUMBER:
            self._steps.append(float(self._take().text))
        elif token.text == "x" or token.text in CONSTANTS:
            self._steps.append(CONSTANTS.get(self._take().text))
        elif token.text in FUNCTIONS:
            with self._nested():
                self._function()
        elif token.text in _CLOSING:
            self._bracketed(n_arguments=1)
            if token.text == "|":
                self._emit(np.abs, 1)
        elif token.kind is Kind.END:
            raise self._last.error("ends too soon; a number, x or a bracket must follow")
        else:
            raise token.error(f'needs a number, x or a bracket in place of "{token.text}"')

    def _bracketed(self, n_arguments: int) -> None:
        opening = self._take()
        self._open_brackets.append(opening.text)
        with self._nested():
            self._comparison()
            for _ in range(n_arguments - 1):
                if self._next.text != ",":
                    raise self._next.error(f"needs {n_arguments} values, with a comma between them")
                self._take()
                self._comparison()
        if self._next.kind is Kind.END:
            raise opening.error(f'has a "{opening.text}" that is not closed')
        if self._next.text != _CLOSING[self._open_brackets.pop()]:
            raise self._unexpected_token_error()
        self._take()

    def _function(self) -> None:
        """Read a call, such as sin(x), sin 2x or sin²(x)."""
        name = self._take()
        function = FUNCTIONS[name.text]
        exponent = self._exponent_of_function()
        if self._next.text in ("(", "[", "{"):
            self._bracketed(function.n_arguments)
        elif function.n_arguments > 1:
            raise name.error(f"needs brackets, as in {name.text}(x, 1)")
        else:
            self._signed()
            while not name.is_root and (self._next.text == "x" or self._next.text in CONSTANTS):
                self._power()
                self._emit(np.multiply, 2)
        self._emit(function.apply, function.n_arguments)
        if exponent is not None:
            self._steps.append(exponent)
            self._emit(np.power, 2)

    def _exponent_of_function(self) -> float | None:
        if self._next.text != "^":
            return None
        self._take()
        if self._next.kind is not Kind.NUMBER:
            raise self._last.error("may raise a function only to a number, as in sin^2(x); an inverse is asin(x)")
        return float(self._take().text)

    def _unexpected_token_error(self) -> FormulaError:
        token = self._next
        if token.text == ",":
            return token.error("has a comma out of place; decimals take a point, as in 0.5")
        return token.error(f'has a "{token.text}" that closes nothing')


@dataclass(frozen=True)
class _ComparisonChain:
    tests: tuple[Callable[[Array, Array], Array], ...]

    def __call__(self, *sides: Array) -> Array:
        """Return 1 where every comparison holds, NaN where a side has no value, and 0 elsewhere."""
        holds = np.ones(())
        for test, (left, right) in zip(self.tests, pairwise(sides), strict=True):
            holds = holds * np.where(np.isnan(left) | np.isnan(right), np.nan, test(left, right))
        return holds
