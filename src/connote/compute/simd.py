"""Explicit float32 vectors for Numba kernels.

A vector is `LANES` floats, one hardware register, unless `load8` or `sums` made it eight. LLVM
lowers both for AVX-512, AVX2, SSE and NEON. Memory is reached by integer address plus an offset
counted in floats, with no bounds check. Most operations also take tuples and then work element by
element, repeating any argument that is not a tuple, so that a tile of registers reads as one
expression. In arithmetic, a plain number stands for that number in every lane.
"""

from collections.abc import Callable, Sequence

import numpy as np
from llvmlite import ir
from llvmlite.ir import IRBuilder, Value
from numba import types
from numba.core import cgutils
from numba.core.base import BaseContext
from numba.core.registry import cpu_target
from numba.core.types import Type
from numba.core.typing import Signature
from numba.extending import intrinsic, models, register_model

from connote.compute.arrays import Floats32

Overload = tuple[Signature, Callable[..., Value]]
"""What an intrinsic gives Numba for its arguments' types: a signature, and a code generator."""

LINE = 16
"""Floats in a cache line."""


def _widest_register() -> int:
    """Floats per register on the processor that Numba compiles for (and keys its cache by)."""
    features = cpu_target.target_context.codegen().magic_tuple()[2].split(",")
    return 16 if "+avx512f" in features else 8 if "+avx" in features else 4


LANES = _widest_register()


def aligned_rows(rows: int, columns: int) -> Floats32:
    """Zeros whose rows start on a cache line and are padded to whole lines."""
    stride = -(-columns // LINE) * LINE
    block = np.zeros(rows * stride + LINE, np.float32)
    skip = -block.ctypes.data % (4 * LINE) // 4
    return block[skip : skip + rows * stride].reshape(rows, stride)


_F32, _I32 = ir.FloatType(), ir.IntType(32)


class Vector(Type):
    """Numba's type for `lanes` floats that are held in registers."""

    def __init__(self, lanes: int) -> None:
        self.lanes = lanes
        super().__init__(name=f"Vector{lanes}")


@register_model(Vector)
class _VectorModel(models.PrimitiveModel):
    """How LLVM holds a `Vector`."""

    def __init__(self, manager: object, front_type: Vector) -> None:
        super().__init__(manager, front_type, ir.VectorType(_F32, front_type.lanes))


_VECTOR, _EIGHT = Vector(LANES), Vector(8)


def _elementwise(result: Type, arguments: Sequence[Type], emit: Callable[..., Value]) -> Overload:
    """The signature and code of an operation that maps `emit` over its tuple arguments."""
    tiled = [isinstance(argument, types.BaseTuple) for argument in arguments]
    size = max((len(a) for a, tile in zip(arguments, tiled, strict=True) if tile), default=0)
    returned = types.UniTuple(result, size) if size and result != types.none else result

    def generate(context: BaseContext, builder: IRBuilder, _: object, values: list[Value]) -> Value:
        def element(i: int) -> list[Value]:
            pairs = zip(values, tiled, strict=True)
            return [builder.extract_value(value, i) if tile else value for value, tile in pairs]

        results = [emit(builder, *element(i)) for i in range(size or 1)]
        if result == types.none:
            return context.get_dummy_value()
        return context.make_tuple(builder, returned, results) if size else results[0]

    return returned(*arguments), generate


def _pointer(builder: IRBuilder, address: Value, offset: Value, pointee: ir.Type) -> Value:
    """A pointer to what lies `offset` floats past an integer address."""
    floats = builder.inttoptr(address, _F32.as_pointer())
    return builder.bitcast(builder.gep(floats, [offset]), pointee.as_pointer())


def _shuffle(builder: IRBuilder, a: Value, b: Value, picks: Sequence[int]) -> Value:
    """The lanes that `picks` numbers, counting through `a` and on into `b`."""
    return builder.shuffle_vector(a, b, ir.Constant(ir.VectorType(_I32, len(picks)), list(picks)))


def _repeat(builder: IRBuilder, scalar: Value, lanes: int = LANES) -> Value:
    """A vector with one float in every lane."""
    first = builder.insert_element(ir.VectorType(_F32, lanes)(ir.Undefined), scalar, _I32(0))
    return _shuffle(builder, first, first, [0] * lanes)


def _arithmetic(arguments: Sequence[Type], emit: Callable[..., Value]) -> Overload:
    """Like `_elementwise`, for vectors of one width among which some may be numbers."""
    kinds = [a[0] if isinstance(a, types.BaseTuple) else a for a in arguments]
    (vector,) = {kind for kind in kinds if isinstance(kind, Vector)}

    def spread(builder: IRBuilder, *values: Value) -> Value:
        vectors = (_repeat(builder, v, vector.lanes) if v.type == _F32 else v for v in values)
        return emit(builder, *vectors)

    taken = [types.float32 if isinstance(a, types.Number) else a for a in arguments]
    return _elementwise(vector, taken, spread)


def _loader(vector: Vector) -> Callable[..., Vector]:
    """The intrinsic that reads one kind of vector, from memory that need not be aligned."""

    def emit(builder: IRBuilder, at: Value, by: Value) -> Value:
        return builder.load(_pointer(builder, at, by, ir.VectorType(_F32, vector.lanes)), align=4)

    return intrinsic(lambda _, address, offset: _elementwise(vector, (address, offset), emit))


load = _loader(_VECTOR)
"""`load(address, offset)`: the `LANES` floats that start `offset` floats past `address`."""

load8 = _loader(_EIGHT)
"""The same for eight floats, whatever the processor."""


@intrinsic
def load_repeated(_: object, address: Type, offset: Type) -> Overload:
    """The one float at `offset`, in every lane."""

    def emit(builder: IRBuilder, at: Value, by: Value) -> Value:
        return _repeat(builder, builder.load(_pointer(builder, at, by, _F32), align=4))

    return _elementwise(_VECTOR, (address, offset), emit)


@intrinsic
def store(_: object, address: Type, offset: Type, value: Type) -> Overload:
    """Write a vector."""

    def emit(builder: IRBuilder, at: Value, by: Value, vector: Value) -> None:
        builder.store(vector, _pointer(builder, at, by, vector.type), align=4)

    return _elementwise(types.none, (address, offset, value), emit)


@intrinsic
def add_to(_: object, address: Type, offset: Type, value: Type) -> Overload:
    """Add a vector to memory. An address that occurs twice in a tuple gets both additions."""

    def emit(builder: IRBuilder, at: Value, by: Value, vector: Value) -> None:
        target = _pointer(builder, at, by, vector.type)
        builder.store(builder.fadd(builder.load(target, align=4), vector), target, align=4)

    return _elementwise(types.none, (address, offset, value), emit)


@intrinsic
def prefetch(_: object, address: Type, offset: Type) -> Overload:
    """Ask for a cache line that is about to be written. Any address is harmless."""

    def emit(builder: IRBuilder, at: Value, by: Value) -> None:
        line = _pointer(builder, at, by, ir.IntType(8))
        kind = ir.FunctionType(ir.VoidType(), [line.type, _I32, _I32, _I32])
        function = cgutils.get_or_insert_function(builder.module, kind, "llvm.prefetch.p0")
        builder.call(function, [line, _I32(1), _I32(3), _I32(1)])  # write, keep close, data

    return _elementwise(types.none, (address, offset), emit)


@intrinsic
def repeat(_: object, value: Type) -> Overload:
    """A number in every lane."""
    return _elementwise(_VECTOR, (types.float32,), _repeat)


@intrinsic
def fma(_: object, a: Type, b: Type, c: Type) -> Overload:
    """a * b + c."""

    def emit(builder: IRBuilder, *values: Value) -> Value:
        kind, name = values[0].type, f"llvm.fmuladd.v{values[0].type.count}f32"
        prototype = ir.FunctionType(kind, [kind] * 3)
        function = cgutils.get_or_insert_function(builder.module, prototype, name)
        return builder.call(function, values)

    return _arithmetic((a, b, c), emit)


def _operator(instruction: Callable[..., Value]) -> Callable[..., Vector]:
    """The intrinsic for one of LLVM's instructions on two vectors."""
    return intrinsic(lambda _, a, b: _arithmetic((a, b), instruction))


add, subtract = _operator(IRBuilder.fadd), _operator(IRBuilder.fsub)
multiply, divide = _operator(IRBuilder.fmul), _operator(IRBuilder.fdiv)


@intrinsic
def clip(_: object, value: Type, low: Type, high: Type) -> Overload:
    """Each lane brought between `low` and `high`."""

    def emit(builder: IRBuilder, x: Value, least: Value, most: Value) -> Value:
        x = builder.select(builder.fcmp_ordered("<", x, most), x, most)
        return builder.select(builder.fcmp_ordered(">", x, least), x, least)

    return _arithmetic((value, low, high), emit)


@intrinsic
def sums(_: object, tile: Type) -> Overload:
    """The sum of each of eight vectors, as one vector of eight.

    Vectors are folded four at a time, first by the cheap shuffles that stay inside 128 bits.
    """

    def generate(context: BaseContext, builder: IRBuilder, _: object, values: list[Value]) -> Value:
        def pick(a: Value, b: Value, *selections: Sequence[int]) -> Value:
            """The sum of several shuffles of two vectors."""
            total = _shuffle(builder, a, b, selections[0])
            for selection in selections[1:]:
                total = builder.fadd(total, _shuffle(builder, a, b, selection))
            return total

        def fold(a: Value, b: Value, *patterns: str) -> Value:
            """Add two selections from each 128 bits, where 0-3 are a's floats and 4-7 are b's."""
            within = [[int(k) % 4 + int(k) // 4 * LANES for k in pattern] for pattern in patterns]
            return pick(a, b, *([q + k for q in quarters for k in ks] for ks in within))

        quarters = range(0, LANES, 4)
        vectors = cgutils.unpack_tuple(builder, values[0])
        pairs = [fold(vectors[i], vectors[i + 1], "0415", "2637") for i in range(0, 8, 2)]
        low, high = (fold(pairs[i], pairs[i + 1], "0167", "2345") for i in (0, 2))
        return pick(low, high, *([q + k % 4 + k // 4 * LANES for k in range(8)] for q in quarters))

    return _EIGHT(tile), generate


@intrinsic
def opaque(_: object, value: Type) -> Overload:
    """The same integer, hidden from the optimiser.

    A loop whose counter passes through here is not unrolled, which would spill a full tile.
    """

    def generate(context: BaseContext, builder: IRBuilder, _: object, values: list[Value]) -> Value:
        kind = ir.FunctionType(values[0].type, [values[0].type])
        return builder.asm(kind, "", "=r,0", values, side_effect=False)

    return types.int64(types.int64), generate
