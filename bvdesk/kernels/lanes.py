"""A SIMD vector of sixteen float32 values, its lanes, which kernels treat as one number.

Left alone, LLVM vectorises only innermost loops and keeps no block of a matrix product in registers. This type says
what is wanted directly, and LLVM maps it to whichever vector instructions the processor has.
"""

import math
import operator
from collections.abc import Callable
from typing import Any

import numpy as np
from llvmlite import ir
from numba import types
from numba.core import cgutils
from numba.extending import intrinsic, lower_builtin, models, register_jitable, register_model, type_callable
from numba.np.arrayobj import populate_array

from bvdesk.core.samples import Array

WIDTH = 16
BLOCK = 8  # the side of the squares that are transposed in registers

_FLOAT_BYTES = 4
_VECTOR = ir.VectorType(ir.FloatType(), WIDTH)
_INDEX = ir.IntType(32)
_INTEGER_VECTOR = ir.VectorType(_INDEX, WIDTH)


class _LanesType(types.Type):
    def __init__(self) -> None:
        super().__init__(name="Lanes")


_lanes = _LanesType()


@register_model(_LanesType)
class _LanesModel(models.PrimitiveModel):
    def __init__(self, manager: Any, kind: Any) -> None:
        super().__init__(manager, kind, _VECTOR)


def round_up_to_lanes(count: int) -> int:
    """Round a count up to a multiple of the number of lanes."""
    return math.ceil(count / WIDTH) * WIDTH


def transpose_to_lanes(values: Array, rows: int = 0) -> Array:
    """Transpose (n, d) to float32 (d, n), padded with zeros to whole vectors and to at least `rows` rows."""
    columns = aligned_zeros(max(rows, values.shape[1]), round_up_to_lanes(len(values)))
    columns[: values.shape[1], : len(values)] = values.T
    return columns


@register_jitable
def aligned_zeros(rows: int, columns: int) -> Array:
    """Allocate a float32 matrix that starts on a cache line: a vector that straddles two takes two loads."""
    buffer = np.zeros(rows * columns + WIDTH, np.float32)
    bytes_to_next_line = -np.int64(buffer.ctypes.data) % (_FLOAT_BYTES * WIDTH)
    start = bytes_to_next_line // _FLOAT_BYTES
    return buffer[start : start + rows * columns].reshape(rows, columns)


def _shuffle(builder: Any, vector: Any, order: list[int]) -> Any:
    return builder.shuffle_vector(vector, vector, ir.Constant(ir.VectorType(_INDEX, len(order)), order))


def _splat(builder: Any, vector_type: Any, scalar: Any) -> Any:
    return _shuffle(builder, builder.insert_element(vector_type(ir.Undefined), scalar, _INDEX(0)), [0] * WIDTH)


def _vectors(context: Any, builder: Any, signature: Any, values: Any) -> list[Any]:
    """Convert the arguments to vectors. A scalar is broadcast to every lane."""
    vectors = []
    for kind, value in zip(signature.args, values, strict=True):
        if kind == _lanes:
            vectors.append(value)
        else:
            vectors.append(_splat(builder, _VECTOR, context.cast(builder, value, kind, types.float32)))
    return vectors


def _address(context: Any, builder: Any, signature: Any, values: Any) -> Any:
    matrix = context.make_array(signature.args[0])(context, builder, values[0])
    index = [context.cast(builder, values[i], signature.args[i], types.intp) for i in (1, 2)]
    pointer = cgutils.get_item_pointer(context, builder, signature.args[0], matrix, index)
    return builder.bitcast(pointer, _VECTOR.as_pointer())


def _is_matrix(kind: Any) -> bool:
    return isinstance(kind, types.Array) and (kind.dtype, kind.ndim, kind.layout) == (types.float32, 2, "C")


@intrinsic
def load(_typing: Any, matrix: Any, row: Any, column: Any) -> Any:
    """Read matrix[row, column : column + WIDTH], without checking the bounds."""

    def generate(context: Any, builder: Any, signature: Any, values: Any) -> Any:
        return builder.load(_address(context, builder, signature, values), align=4, typ=_VECTOR)

    return (_lanes(matrix, row, column), generate) if _is_matrix(matrix) else None


@intrinsic
def store(_typing: Any, matrix: Any, row: Any, column: Any, value: Any) -> Any:
    """Write to matrix[row, column : column + WIDTH], without checking the bounds."""

    def generate(context: Any, builder: Any, signature: Any, values: Any) -> Any:
        builder.store(values[3], _address(context, builder, signature, values), align=4)

    return (types.void(matrix, row, column, _lanes), generate) if _is_matrix(matrix) else None


@intrinsic
def as_matrix(_typing: Any, vector: Any, start: Any, rows: Any, columns: Any) -> Any:
    """View a contiguous vector from `start` on as a matrix, unchecked. Unlike `reshape`, it costs nothing."""
    if not isinstance(vector, types.Array) or (vector.ndim, vector.layout) != (1, "C"):
        return None
    kind = vector.copy(ndim=2)

    def generate(context: Any, builder: Any, _signature: Any, values: Any) -> Any:
        source = context.make_array(vector)(context, builder, values[0])
        view = context.make_array(kind)(context, builder)
        strides = [builder.mul(values[3], source.itemsize), source.itemsize]
        populate_array(view, builder.gep(source.data, [values[1]]), list(values[2:]), strides, source.itemsize, None)
        return view._getvalue()

    return kind(vector, types.intp, types.intp, types.intp), generate


def _transposed_vectors(builder: Any, rows: list[Any]) -> list[Any]:
    """Transpose a square of BLOCK vectors, by swapping the corners of ever larger squares."""
    mask = ir.VectorType(_INDEX, BLOCK)
    for size in (1, 2, 4):
        upper = mask([BLOCK + j - size if j & size else j for j in range(BLOCK)])
        lower = mask([BLOCK + j if j & size else j + size for j in range(BLOCK)])
        rows = [
            builder.shuffle_vector(rows[i & ~size], rows[i | size], lower if i & size else upper) for i in range(BLOCK)
        ]
    return rows


@intrinsic
def transpose_block(_typing: Any, out: Any, matrix: Any, row: Any, column: Any) -> Any:
    """Copy the square of BLOCK values a side at matrix[row, column] to out[column, row], transposed and unchecked."""
    if not (_is_matrix(out) and _is_matrix(matrix)):
        return None
    vector = ir.VectorType(ir.FloatType(), BLOCK)

    def generate(context: Any, builder: Any, _signature: Any, values: Any) -> Any:
        def addresses(kind: Any, array: Any, top: Any, left: Any) -> list[Any]:
            fields = context.make_array(kind)(context, builder, array)
            indices = ([builder.add(top, top.type(i)), left] for i in range(BLOCK))
            pointers = (cgutils.get_item_pointer(context, builder, kind, fields, index) for index in indices)
            return [builder.bitcast(pointer, vector.as_pointer()) for pointer in pointers]

        target, source, i, j = values
        rows = [builder.load(address, align=4, typ=vector) for address in addresses(matrix, source, i, j)]
        for value, address in zip(_transposed_vectors(builder, rows), addresses(out, target, j, i), strict=True):
            builder.store(value, address, align=4)

    return types.void(out, matrix, types.intp, types.intp), generate


@intrinsic
def transpose_bit_square(_typing: Any, out: Any, words: Any) -> Any:
    """Set bit j of out[i] to bit i of words[j], for the first 32 of two contiguous uint32 vectors, unchecked."""
    side = _INDEX.width
    word_vector = ir.VectorType(_INDEX, side)
    byte_vector = ir.VectorType(ir.IntType(8), side)

    def generate(context: Any, builder: Any, _signature: Any, values: Any) -> Any:
        target = context.make_array(out)(context, builder, values[0]).data
        source = context.make_array(words)(context, builder, values[1]).data
        square = builder.load(builder.bitcast(source, word_vector.as_pointer()), align=4, typ=word_vector)
        for first in range(0, side, 8):  # one instruction collects the signs of 32 bytes
            byte = builder.trunc(builder.lshr(square, word_vector([first] * side)), byte_vector)
            for bit in range(8):
                signs = builder.icmp_signed("<", builder.shl(byte, byte_vector([7 - bit] * side)), byte_vector(None))
                builder.store(builder.bitcast(signs, _INDEX), builder.gep(target, [_INDEX(first + bit)]))

    is_valid = out == words == types.uint32[::1]
    return (types.void(out, words), generate) if is_valid else None


@intrinsic
def broadcast(_typing: Any, scalar: Any) -> Any:
    """Put a scalar into every lane."""
    return _lanes(scalar), lambda *arguments: _vectors(*arguments)[0]


@intrinsic
def clip(_typing: Any, value: Any, low: Any, high: Any) -> Any:
    """Limit each lane to [low, high]. NaN stays NaN."""

    def generate(context: Any, builder: Any, signature: Any, values: Any) -> Any:
        x, floor, ceiling = _vectors(context, builder, signature, values)
        x = builder.select(builder.fcmp_ordered(">", floor, x), floor, x)
        return builder.select(builder.fcmp_ordered("<", ceiling, x), ceiling, x)

    return _lanes(value, low, high), generate


@intrinsic
def lane_sum(_typing: Any, value: Any) -> Any:
    """Sum the lanes, in a fixed order."""

    def generate(_context: Any, builder: Any, _signature: Any, values: Any) -> Any:
        vector = values[0]
        half = WIDTH // 2
        while half:
            low = _shuffle(builder, vector, list(range(half)))
            high = _shuffle(builder, vector, list(range(half, 2 * half)))
            vector = builder.fadd(low, high)
            half //= 2
        return builder.extract_element(vector, _INDEX(0))

    return types.float32(_lanes), generate


def _call_llvm(name: str) -> Callable[..., Any]:
    """Return the code generator for one of LLVM's functions of a single vector."""

    def generate(_context: Any, builder: Any, _signature: Any, values: Any) -> Any:
        kind = ir.FunctionType(_VECTOR, [_VECTOR])
        return builder.call(cgutils.get_or_insert_function(builder.module, kind, f"llvm.{name}.v{WIDTH}f32"), values)

    return generate


@intrinsic
def floor(_typing: Any, value: Any) -> Any:
    return _lanes(_lanes), _call_llvm("floor")


@intrinsic
def sqrt(_typing: Any, value: Any) -> Any:
    return _lanes(_lanes), _call_llvm("sqrt")


@intrinsic
def if_less(_typing: Any, left: Any, right: Any, then: Any, otherwise: Any) -> Any:
    """In each lane, choose `then` if left < right, else `otherwise`."""

    def generate(context: Any, builder: Any, signature: Any, values: Any) -> Any:
        a, b, yes, no = _vectors(context, builder, signature, values)
        return builder.select(builder.fcmp_ordered("<", a, b), yes, no)

    return _lanes(left, right, then, otherwise), generate


@intrinsic
def where_bits(_typing: Any, bits: Any, value: Any) -> Any:
    """Put `value` in each lane whose bit is set, and 0 in the others. Bits beyond the last lane are ignored."""

    def generate(context: Any, builder: Any, signature: Any, values: Any) -> Any:
        word = _splat(builder, _INTEGER_VECTOR, context.cast(builder, values[0], signature.args[0], types.int32))
        own_bits = _INTEGER_VECTOR([1 << lane for lane in range(WIDTH)])
        is_set = builder.icmp_unsigned("==", builder.and_(word, own_bits), own_bits)
        return builder.select(is_set, _vectors(context, builder, signature, values)[1], _VECTOR(None))

    return _lanes(bits, value), generate


@intrinsic
def min_max(_typing: Any, left: Any, right: Any) -> Any:
    """In each lane, return the lesser and the greater. Neither may be NaN."""

    def generate(context: Any, builder: Any, signature: Any, values: Any) -> Any:
        kind = ir.FunctionType(_VECTOR, [_VECTOR] * 2)
        results = []
        for name in ("minnum", "maxnum"):
            function = cgutils.get_or_insert_function(builder.module, kind, f"llvm.{name}.v{WIDTH}f32")
            results.append(builder.call(function, values, fastmath=("nnan",)))
        return context.make_tuple(builder, signature.return_type, results)

    return types.UniTuple(_lanes, 2)(_lanes, _lanes), generate


@intrinsic
def with_tag(_typing: Any, value: Any, tag: Any) -> Any:
    """Replace the last byte of each float by `tag`."""

    def generate(context: Any, builder: Any, signature: Any, values: Any) -> Any:
        byte = context.cast(builder, values[1], signature.args[1], types.int32)
        bits = builder.and_(builder.bitcast(values[0], _INTEGER_VECTOR), _INTEGER_VECTOR([~0xFF] * WIDTH))
        return builder.bitcast(builder.or_(bits, _splat(builder, _INTEGER_VECTOR, byte)), _VECTOR)

    return _lanes(_lanes, tag), generate


@intrinsic
def gather(_typing: Any, table: Any, index: Any) -> Any:
    """In each lane, read the four int8 values table[index : index + 4], unchecked. The index must be below 2²⁴."""

    def generate(context: Any, builder: Any, signature: Any, values: Any) -> Any:
        start = context.make_array(signature.args[0])(context, builder, values[0]).data
        indices = builder.fptosi(values[1], _INTEGER_VECTOR)
        words = _INTEGER_VECTOR(ir.Undefined)
        for lane in map(_INDEX, range(WIDTH)):
            address = builder.gep(start, [builder.zext(builder.extract_element(indices, lane), ir.IntType(64))])
            word = builder.load(builder.bitcast(address, _INDEX.as_pointer()), align=1, typ=_INDEX)
            words = builder.insert_element(words, word, lane)
        # Each byte goes to the top of its word and then to the bottom, which extends its sign.
        at_top = [builder.shl(words, _INTEGER_VECTOR([shift] * WIDTH)) for shift in (24, 16, 8, 0)]
        signed = [builder.ashr(part, _INTEGER_VECTOR([24] * WIDTH)) for part in at_top]
        return context.make_tuple(builder, signature.return_type, [builder.sitofp(part, _VECTOR) for part in signed])

    return types.UniTuple(_lanes, 4)(table, _lanes), generate


def _define_operator(operation: Callable[..., Any], instruction: str) -> None:
    """Let an arithmetic operator take two vectors, or a vector and a scalar."""

    @type_callable(operation)
    def result_type(_context: Any) -> Any:
        def typer(left: Any, right: Any) -> Any:
            is_numeric = all(kind == _lanes or isinstance(kind, types.Number) for kind in (left, right))
            return _lanes if is_numeric and _lanes in (left, right) else None

        return typer

    def generate(context: Any, builder: Any, signature: Any, values: Any) -> Any:
        return getattr(builder, instruction)(*_vectors(context, builder, signature, values), flags=["contract"])

    for operands in ((_lanes, _lanes), (_lanes, types.Number), (types.Number, _lanes)):
        lower_builtin(operation, *operands)(generate)


for _name, _instruction in (("add", "fadd"), ("sub", "fsub"), ("mul", "fmul"), ("truediv", "fdiv")):
    _define_operator(getattr(operator, _name), _instruction)
    _define_operator(getattr(operator, "i" + _name), _instruction)
