"""Sixteen float32 values that kernels treat as one number.

Left alone, LLVM vectorises only innermost loops and keeps no block of a matrix product in registers. This type says
what is wanted directly, and LLVM maps it to whichever vector instructions the processor has.
"""

import operator
from collections.abc import Callable
from typing import Any

import numpy as np
from llvmlite import ir
from numba import types
from numba.core import cgutils
from numba.extending import intrinsic, lower_builtin, models, register_model, type_callable

from bvdesk.core.samples import Array

WIDTH = 16

_VECTOR = ir.VectorType(ir.FloatType(), WIDTH)
_INDEX = ir.IntType(32)


class _LanesType(types.Type):
    def __init__(self) -> None:
        super().__init__(name="Lanes")


_lanes = _LanesType()


@register_model(_LanesType)
class _LanesModel(models.PrimitiveModel):
    def __init__(self, manager: Any, kind: Any) -> None:
        super().__init__(manager, kind, _VECTOR)


def padded(count: int) -> int:
    """The next multiple of the width."""
    return -(-count // WIDTH) * WIDTH


def along_lanes(values: Array, rows: int = 0) -> Array:
    """(n, d) as float32 (d, n), padded with zeros to whole vectors and to at least `rows` rows."""
    columns = aligned_zeros(max(rows, values.shape[1]), padded(len(values)))
    columns[: values.shape[1], : len(values)] = values.T
    return columns


def aligned_zeros(rows: int, columns: int) -> Array:
    """Float32, starting on a cache line: a vector that straddles two takes two loads."""
    space = np.zeros(rows * columns + WIDTH, np.float32)
    start = -space.ctypes.data % (4 * WIDTH) // 4
    return space[start : start + rows * columns].reshape(rows, columns)


def _shuffle(builder: Any, vector: Any, order: list[int]) -> Any:
    return builder.shuffle_vector(vector, vector, ir.Constant(ir.VectorType(_INDEX, len(order)), order))


def _vectors(context: Any, builder: Any, signature: Any, values: Any) -> list[Any]:
    """The arguments as vectors; a plain number is repeated in every lane."""
    found = []
    for kind, value in zip(signature.args, values, strict=True):
        if kind != _lanes:
            number = context.cast(builder, value, kind, types.float32)
            value = _shuffle(builder, builder.insert_element(_VECTOR(ir.Undefined), number, _INDEX(0)), [0] * WIDTH)
        found.append(value)
    return found


def _address(context: Any, builder: Any, signature: Any, values: Any) -> Any:
    matrix = context.make_array(signature.args[0])(context, builder, values[0])
    index = [context.cast(builder, values[i], signature.args[i], types.intp) for i in (1, 2)]
    return builder.bitcast(
        cgutils.get_item_pointer(context, builder, signature.args[0], matrix, index), _VECTOR.as_pointer()
    )


def _is_matrix(kind: Any) -> bool:
    return isinstance(kind, types.Array) and (kind.dtype, kind.ndim, kind.layout) == (types.float32, 2, "C")


@intrinsic
def load(_typing: Any, matrix: Any, row: Any, column: Any) -> Any:
    """matrix[row, column : column + WIDTH], unchecked."""

    def generate(context: Any, builder: Any, signature: Any, values: Any) -> Any:
        return builder.load(_address(context, builder, signature, values), align=4, typ=_VECTOR)

    return (_lanes(matrix, row, column), generate) if _is_matrix(matrix) else None


@intrinsic
def store(_typing: Any, matrix: Any, row: Any, column: Any, value: Any) -> Any:
    """matrix[row, column : column + WIDTH] = value, unchecked."""

    def generate(context: Any, builder: Any, signature: Any, values: Any) -> Any:
        builder.store(values[3], _address(context, builder, signature, values), align=4)

    return (types.void(matrix, row, column, _lanes), generate) if _is_matrix(matrix) else None


@intrinsic
def repeat(_typing: Any, number: Any) -> Any:
    return _lanes(number), lambda *arguments: _vectors(*arguments)[0]


@intrinsic
def clip(_typing: Any, value: Any, low: Any, high: Any) -> Any:
    """NaN stays NaN."""

    def generate(context: Any, builder: Any, signature: Any, values: Any) -> Any:
        x, floor, ceiling = _vectors(context, builder, signature, values)
        x = builder.select(builder.fcmp_ordered(">", floor, x), floor, x)
        return builder.select(builder.fcmp_ordered("<", ceiling, x), ceiling, x)

    return _lanes(value, low, high), generate


@intrinsic
def total(_typing: Any, value: Any) -> Any:
    """The sum over the lanes, in a fixed order."""

    def generate(_context: Any, builder: Any, _signature: Any, values: Any) -> Any:
        vector, half = values[0], WIDTH // 2
        while half:
            low, high = (_shuffle(builder, vector, list(range(start, start + half))) for start in (0, half))
            vector, half = builder.fadd(low, high), half // 2
        return builder.extract_element(vector, _INDEX(0))

    return types.float32(_lanes), generate


@intrinsic
def floor(_typing: Any, value: Any) -> Any:
    def generate(_context: Any, builder: Any, _signature: Any, values: Any) -> Any:
        kind = ir.FunctionType(_VECTOR, [_VECTOR])
        return builder.call(cgutils.get_or_insert_function(builder.module, kind, f"llvm.floor.v{WIDTH}f32"), values)

    return _lanes(_lanes), generate


@intrinsic
def if_less(_typing: Any, left: Any, right: Any, then: Any, otherwise: Any) -> Any:
    """In each lane, `then` if left < right, else `otherwise`."""

    def generate(context: Any, builder: Any, signature: Any, values: Any) -> Any:
        a, b, yes, no = _vectors(context, builder, signature, values)
        return builder.select(builder.fcmp_ordered("<", a, b), yes, no)

    return _lanes(left, right, then, otherwise), generate


@intrinsic
def in_order(_typing: Any, left: Any, right: Any) -> Any:
    """In each lane, the lesser and the greater. Neither may be NaN."""

    def generate(context: Any, builder: Any, signature: Any, values: Any) -> Any:
        kind = ir.FunctionType(_VECTOR, [_VECTOR] * 2)
        ends = [
            cgutils.get_or_insert_function(builder.module, kind, f"llvm.{end}num.v{WIDTH}f32") for end in ("min", "max")
        ]
        return context.make_tuple(
            builder, signature.return_type, [builder.call(end, values, fastmath=("nnan",)) for end in ends]
        )

    return types.UniTuple(_lanes, 2)(_lanes, _lanes), generate


@intrinsic
def tagged(_typing: Any, value: Any, tag: Any) -> Any:
    """With the last byte of each float replaced by `tag`."""

    def generate(context: Any, builder: Any, signature: Any, values: Any) -> Any:
        integers = ir.VectorType(_INDEX, WIDTH)
        byte = builder.insert_element(
            integers(ir.Undefined), context.cast(builder, values[1], signature.args[1], types.int32), _INDEX(0)
        )
        bits = builder.and_(builder.bitcast(values[0], integers), integers([-256] * WIDTH))
        return builder.bitcast(builder.or_(bits, _shuffle(builder, byte, [0] * WIDTH)), _VECTOR)

    return _lanes(_lanes, tag), generate


@intrinsic
def look_up(_typing: Any, table: Any, index: Any) -> Any:
    """In each lane, the four int8 values table[index : index + 4], unchecked. The index must be below 2²⁴."""

    def generate(context: Any, builder: Any, signature: Any, values: Any) -> Any:
        start = context.make_array(signature.args[0])(context, builder, values[0]).data
        integers = ir.VectorType(_INDEX, WIDTH)
        places, words = builder.fptosi(values[1], integers), integers(ir.Undefined)
        for lane in map(_INDEX, range(WIDTH)):
            address = builder.gep(start, [builder.zext(builder.extract_element(places, lane), ir.IntType(64))])
            word = builder.load(builder.bitcast(address, _INDEX.as_pointer()), align=1, typ=_INDEX)
            words = builder.insert_element(words, word, lane)
        signed = [
            builder.ashr(builder.shl(words, integers([up] * WIDTH)), integers([24] * WIDTH)) for up in (24, 16, 8, 0)
        ]
        return context.make_tuple(builder, signature.return_type, [builder.sitofp(part, _VECTOR) for part in signed])

    return types.UniTuple(_lanes, 4)(table, _lanes), generate


def _define(operation: Callable[..., Any], instruction: str) -> None:
    @type_callable(operation)
    def result_type(_context: Any) -> Any:
        def of(left: Any, right: Any) -> Any:
            fits = all(kind == _lanes or isinstance(kind, types.Number) for kind in (left, right))
            return _lanes if fits and _lanes in (left, right) else None

        return of

    def generate(context: Any, builder: Any, signature: Any, values: Any) -> Any:
        return getattr(builder, instruction)(*_vectors(context, builder, signature, values), flags=["contract"])

    for operands in ((_lanes, _lanes), (_lanes, types.Number), (types.Number, _lanes)):
        lower_builtin(operation, *operands)(generate)


for _name, _instruction in (("add", "fadd"), ("sub", "fsub"), ("mul", "fmul"), ("truediv", "fdiv")):
    _define(getattr(operator, _name), _instruction)
    _define(getattr(operator, "i" + _name), _instruction)
