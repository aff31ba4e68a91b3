"""Small-matrix algebra, eight numbers at a time.

Districts have 2 to 20 nodes. At that size a call to BLAS costs more than the work, and the compiler
does not vectorise such short loops. So rows are padded, and worked on in blocks of WIDTH. What lies
in the padding is never read back.
"""

import math
from typing import Any

import numpy as np
from numba.core import cgutils, types

from ancestral.core.compiled import inner
from ancestral.core.vectors import Vector, operation, spread
from ancestral.discovery.posterior.records import WIDTH

_BLOCK = Vector(types.float64, WIDTH)
_TILE = types.UniTuple(_BLOCK, WIDTH)


def _address(context: Any, builder: Any, signature: Any, values: Any) -> Any:
    kind = signature.args[0]
    matrix = context.make_array(kind)(context, builder, values[0])
    place = [context.cast(builder, values[k], signature.args[k], types.intp) for k in (1, 2)]
    pointer = cgutils.get_item_pointer(context, builder, kind, matrix, place)
    return builder.bitcast(pointer, context.get_value_type(_BLOCK).as_pointer())


def _fused(builder: Any, total: Any, left: Any, right: Any) -> Any:
    return builder.fadd(total, builder.fmul(left, right, flags=["contract"]), flags=["contract"])


@operation(lambda matrix, row, start: _BLOCK)
def load(context: Any, builder: Any, signature: Any, values: Any) -> Any:
    return builder.load(_address(context, builder, signature, values), align=8)


@operation(lambda matrix, row, start, value: types.void)
def store(context: Any, builder: Any, signature: Any, values: Any) -> Any:
    block = spread(context, builder, values[3], signature.args[3], _BLOCK)
    builder.store(block, _address(context, builder, signature, values), align=8)
    return context.get_dummy_value()


@operation(lambda total, left, right: _BLOCK)
def plus_product(context: Any, builder: Any, signature: Any, values: Any) -> Any:
    """total + left * right, where each is a block or one number."""
    total, left, right = (
        spread(context, builder, value, given, _BLOCK)
        for value, given in zip(values, signature.args, strict=True)
    )
    return _fused(builder, total, left, right)


@operation(lambda number: _TILE)
def tile_of(context: Any, builder: Any, signature: Any, values: Any) -> Any:
    """WIDTH blocks. That many sums, side by side in registers, keep the processor busy."""
    block = spread(context, builder, values[0], signature.args[0], _BLOCK)
    return context.make_tuple(builder, _TILE, [block] * WIDTH)


@operation(lambda matrix, row, start, block, tile: _TILE)
def plus_outer(context: Any, builder: Any, signature: Any, values: Any) -> Any:
    """tile[i] + matrix[row, start + i] * block, for every i."""
    number = context.get_value_type(types.float64)
    first = builder.bitcast(_address(context, builder, signature, values), number.as_pointer())
    totals = []
    for i, total in enumerate(cgutils.unpack_tuple(builder, values[4])):
        factor = builder.load(cgutils.gep(builder, first, i))
        factors = spread(context, builder, factor, types.float64, _BLOCK)
        totals.append(_fused(builder, total, factors, values[3]))
    return context.make_tuple(builder, _TILE, totals)


@inner
def blocks(columns: int) -> int:
    return (columns + WIDTH - 1) // WIDTH


@inner
def multiply(out: np.ndarray, square: np.ndarray, right: np.ndarray, size: int, width: int) -> None:
    for block in range(blocks(width)):
        start = block * WIDTH
        for i in range(size):
            total = plus_product(0.0, square[i, 0], load(right, 0, start))
            for k in range(1, size):
                total = plus_product(total, square[i, k], load(right, k, start))
            store(out, i, start, total)


@inner
def invert(matrix: np.ndarray, size: int) -> float:
    """Invert in place. Returns the log determinant, or NaN if it is not positive definite."""
    log_product, product = 0.0, 1.0
    for j in range(size):
        pivot = matrix[j, j]
        if not pivot > 0:
            log_product = math.nan
        inverse = 1 / pivot
        matrix[j, j] = pivot + 1  # So that the row operations leave the inverse in column j.
        for i in range(size):
            matrix[size, i] = matrix[i, j]  # The spare row keeps the column.
        for block in range(blocks(size)):
            start = block * WIDTH
            row = plus_product(0.0, inverse, load(matrix, j, start))
            for i in range(size):
                store(matrix, i, start, plus_product(load(matrix, i, start), -matrix[size, i], row))
            store(matrix, j, start, row)
        matrix[j, j] = inverse
        product *= pivot
        if j % 16 == 15 or j == size - 1:  # Logarithms are slow; 16 factors cannot underflow.
            log_product, product = log_product + math.log(product), 1.0
    return log_product


@inner
def _is_zero_block(fit: np.record, row: int, start: int) -> bool:
    """Whether these columns all belong to later experiments than the row does."""
    return start + WIDTH <= fit.first_shared and fit.first[start] > row


@inner
def solve_for_step(fit: np.record) -> float:
    """Solve information @ step = gradient by LDL'. Returns the log determinant, or NaN.

    Only the upper triangle counts. The gradient rides along as a last column. Parameters of
    different experiments never meet, and `fit.first` skips those zeros.
    """
    matrix, size = fit.information, fit.parameters
    log_product, product = 0.0, 1.0
    for i in range(size):
        matrix[i, size] = fit.gradient[i]
    for i in range(size):
        panel = i // WIDTH * WIDTH
        if i == panel and i:
            _eliminate_earlier_rows(fit, panel)
        for block in range(i // WIDTH, blocks(size + 1)):
            start = block * WIDTH
            if _is_zero_block(fit, i, start):
                continue
            total = load(matrix, i, start)
            for k in range(np.uint32(panel), np.uint32(i)):
                total = plus_product(total, matrix[k, i] * fit.step[k], load(matrix, k, start))
            store(matrix, i, start, total)
        if not matrix[i, i] > 0:
            return math.nan
        fit.step[i] = -1 / matrix[i, i]
        product *= matrix[i, i]
        if i % 8 == 7 or i == size - 1:
            log_product, product = log_product + math.log(product), 1.0
    for done in range(size):
        row = np.uint32(size - 1 - done)
        rest = -matrix[row, size]
        for later in range(done):
            column = np.uint32(size - 1 - later)
            if fit.first[column] <= row:
                rest += matrix[row, column] * fit.step[column]
        fit.step[row] *= rest
    return log_product


@inner
def _eliminate_earlier_rows(fit: np.record, panel: int) -> None:
    """From the WIDTH rows that begin here, all at once."""
    matrix, last = fit.information, min(panel + WIDTH, fit.parameters) - 1
    for block in range(panel // WIDTH, blocks(fit.parameters + 1)):
        start, tile = block * WIDTH, tile_of(0.0)
        if _is_zero_block(fit, last, start):
            continue
        for k in range(min(fit.first[panel], fit.first[last]), np.uint32(panel)):
            row = plus_product(0.0, fit.step[k], load(matrix, k, start))
            tile = plus_outer(matrix, k, panel, row, tile)
        for i in range(WIDTH):
            if panel + i <= last:
                store(matrix, panel + i, start, load(matrix, panel + i, start) + tile[i])


@inner
def find_variances(fit: np.record) -> None:
    """The diagonal of the inverse information, from the factor that `solve_for_step` left."""
    factor, root, size = fit.information, fit.inverse_root, fit.parameters
    for done in range(size):
        i = np.uint32(size - 1 - done)
        inverse = 1 / factor[i, i]
        for block in range(i // WIDTH, blocks(size)):
            start, total = block * WIDTH, plus_product(0.0, 0.0, 0.0)
            end = 0 if _is_zero_block(fit, np.int64(i), start) else min(start + WIDTH, size)
            for k in range(np.uint32(i + 1), np.uint32(end)):
                if fit.first[k] <= i:
                    total = plus_product(total, factor[i, k], load(root, k, start))
            store(root, i, start, plus_product(0.0, -inverse, total))
        root[i, i] = math.sqrt(inverse)
        variance = 0.0
        for k in range(i, np.uint32(size)):
            variance += root[i, k] ** 2
        fit.variance[i] = variance
