"""64 single-precision numbers as one value, for compiled code only.

Numba's own loops keep their running sums in memory and check for overlap on every pass. These
stay in registers, and LLVM splits them into whichever vectors the processor has.

Against the same search in plain Numba (benchmarks/algorithms.py), this gains little where the tree
prunes well, and most where many leaves are scanned. Those are the searches that take long:
synthetic rows far from the real ones, and large or wide tables.
"""

from collections.abc import Callable
from typing import Any

from llvmlite import ir  # type: ignore[import-untyped]
from numba import types
from numba.extending import intrinsic, models, register_model

LANES = 64
LOG_SHIFT = 15
LOG_OF_ONE = 127.0 * 256

_BYTES = ir.IntType(8).as_pointer()
_VECTOR = ir.VectorType(ir.FloatType(), LANES)


class _VectorType(types.Type):
    pass


@register_model(_VectorType)
class _VectorModel(models.PrimitiveModel):
    def __init__(self, manager: Any, vector_type: Any) -> None:
        super().__init__(manager, vector_type, _VECTOR)  # type: ignore[no-untyped-call]


_FLOATS = _VectorType("Float32x64")


def _load(_: Any, array: Any, first: Any) -> Any:
    """The numbers of a contiguous float32 array from one flat position on. Nothing is checked."""

    def emit(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        data = context.make_array(array)(context, builder, arguments[0]).data
        address = builder.bitcast(builder.gep(data, [arguments[1]]), _VECTOR.as_pointer())
        return builder.load(address, align=4, typ=_VECTOR)

    return _FLOATS(array, types.intp), emit


def _store(_: Any, array: Any, vector: Any) -> Any:
    """Write over the start of a contiguous float32 array. Nothing is checked."""

    def emit(context: Any, builder: Any, signature: Any, arguments: Any) -> None:
        data = context.make_array(array)(context, builder, arguments[0]).data
        builder.store(arguments[1], builder.bitcast(data, _VECTOR.as_pointer()), align=4)

    return types.void(array, _FLOATS), emit


def _prefetch(_: Any, array: Any, row: Any) -> Any:
    """Start to bring a row of a contiguous array into the cache: its first byte and its last."""

    def emit(context: Any, builder: Any, signature: Any, arguments: Any) -> None:
        table, word = context.make_array(array)(context, builder, arguments[0]), ir.IntType(32)
        step, start = builder.extract_value(table.strides, 0), builder.bitcast(table.data, _BYTES)
        kind = ir.FunctionType(ir.VoidType(), [_BYTES, word, word, word])
        fetch = builder.module.declare_intrinsic("llvm.prefetch", [_BYTES], kind)
        first = builder.mul(arguments[1], step)
        for offset in (first, builder.add(first, builder.sub(step, step.type(1)))):
            builder.call(fetch, [builder.gep(start, [offset]), word(0), word(2), word(1)])

    return types.void(array, types.intp), emit


def _operation(signature: Any, emit: Callable[..., Any]) -> Any:
    def lower(_: Any, builder: Any, __: Any, arguments: Any) -> Any:
        return emit(builder, *arguments)

    if len(signature.args) == 1:
        return intrinsic(lambda _, a: (signature, lower))
    return intrinsic(lambda _, a, b: (signature, lower))


def _repeat(builder: Any, number: Any) -> Any:
    lane = ir.IntType(32)
    first = builder.insert_element(_VECTOR(None), number, lane(0))
    return builder.shuffle_vector(first, first, ir.VectorType(lane, LANES)(None))


def _absolute(builder: Any, a: Any) -> Any:
    bits = ir.VectorType(ir.IntType(32), LANES)
    return builder.bitcast(builder.and_(builder.bitcast(a, bits), bits(0x7FFFFFFF)), _VECTOR)


def _log2(builder: Any, a: Any) -> Any:
    bits = ir.VectorType(ir.IntType(32), LANES)
    return builder.sitofp(builder.ashr(builder.bitcast(a, bits), bits(LOG_SHIFT)), _VECTOR)


def _pick(comparison: str) -> Callable[..., Any]:
    return lambda builder, a, b: builder.select(builder.fcmp_ordered(comparison, a, b), a, b)


def _at_most(builder: Any, a: Any, b: Any) -> Any:
    return builder.bitcast(builder.fcmp_ordered("<=", a, b), ir.IntType(LANES))


_BINARY = _FLOATS(_FLOATS, _FLOATS)

load: Any = intrinsic(_load)
store: Any = intrinsic(_store)
prefetch: Any = intrinsic(_prefetch)
repeat = _operation(_FLOATS(types.float32), _repeat)
absolute = _operation(_FLOATS(_FLOATS), _absolute)
log2 = _operation(_FLOATS(_FLOATS), _log2)
"""`LOG_OF_ONE` plus about 256 log2, read off the bits. It is whole, so that sums are exact."""
add = _operation(_BINARY, lambda builder, a, b: builder.fadd(a, b, flags=["contract"]))
multiply = _operation(_BINARY, lambda builder, a, b: builder.fmul(a, b, flags=["contract"]))
subtract = _operation(_BINARY, ir.IRBuilder.fsub)
minimum = _operation(_BINARY, _pick("<"))
maximum = _operation(_BINARY, _pick(">"))
at_most = _operation(types.int64(_FLOATS, _FLOATS), _at_most)
"""A whole number with a bit set for each lane in which the first value is at most the second."""
lowest_bit = _operation(
    types.int64(types.int64), lambda builder, bits: builder.cttz(bits, ir.IntType(1)(0))
)
