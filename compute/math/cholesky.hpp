#pragma once

#include "compute/kernels/glm.hpp"
#include "compute/math/number.hpp"

namespace boldscope::math {

constexpr int blockEntries = solveBlock * solveBlock;
template <class F> using Block = Registers<F, blockEntries>;

BOLDSCOPE_SHARED int blockStart(int row, int column) { return static_cast<int>(triangle(row) + column) * blockEntries; }

template <class F> BOLDSCOPE_SHARED Block<F> normalBlock(In grams, int start, Scratch<F> filter) {
    Block<F> block;
    const float* gram = grams.data + start;
    // One flat loop over the pairs j ≤ i, so that the GPU can fetch several matrices ahead.
    BOLDSCOPE_OVERLAP
    for (int pair = 0, i = 0, j = 0; pair < rowsOf(grams); ++pair, gram += grams.stride) {
        block.addScaled(filter[i] * filter[j], gram);
        j = j < i ? j + 1 : 0;
        i += j == 0 ? 1 : 0;
    }
    return block;
}

/// block −= left · rightᵀ
template <class F> BOLDSCOPE_SHARED void subtractProduct(Block<F>& block, Scratch<F> left, Scratch<F> right) {
    BOLDSCOPE_UNROLL
    for (int k = 0; k < solveBlock; ++k) {
        BOLDSCOPE_UNROLL
        for (int entry = 0; entry < blockEntries; ++entry) {
            block[entry] =
                block[entry] - left[entry / solveBlock * solveBlock + k] * right[entry % solveBlock * solveBlock + k];
        }
    }
}

/// Solves row `row` of `block`, up to column `end`, against a lower triangle whose diagonal is inverted.
template <class F, class Lower> BOLDSCOPE_SHARED void solveRow(Block<F>& block, int row, int end, const Lower& lower) {
    BOLDSCOPE_UNROLL
    for (int column = 0; column < solveBlock; ++column) {
        if (column >= end) break;
        F value = block[row * solveBlock + column];
        BOLDSCOPE_UNROLL
        for (int k = 0; k < column; ++k) value = value - block[row * solveBlock + k] * lower[column * solveBlock + k];
        block[row * solveBlock + column] = value * lower[column * solveBlock + column];
    }
}

template <class F> BOLDSCOPE_SHARED void factorDiagonal(Block<F>& block) {
    BOLDSCOPE_UNROLL
    for (int row = 0; row < solveBlock; ++row) {
        solveRow(block, row, row, block);
        F pivot = block[row * solveBlock + row];
        BOLDSCOPE_UNROLL
        for (int k = 0; k < row; ++k) pivot = pivot - block[row * solveBlock + k] * block[row * solveBlock + k];
        block[row * solveBlock + row] = inverseSqrt(max(pivot, F(1e-7F)));
    }
}

BOLDSCOPE_SHARED VoxelWork workOf(const SolveWhitened& k) {
    const int columns = rowsOf(k.in.projections);
    return {k.residualSquares.columns, blockStart(columns / solveBlock, 0) + columns + rowsOf(k.in.filter)};
}

template <class F> BOLDSCOPE_SHARED void apply(const SolveWhitened& k, Index voxel, Scratch<F> lower) {
    const int columns = rowsOf(k.in.projections);
    const int blocks = columns / solveBlock;
    const Scratch<F> solved = lower.from(blockStart(blocks, 0));
    const Scratch<F> filter = solved.from(columns);
    filter.fill(k.in.filter, voxel);
    F residualSquares = at<F>(k.in.squares, 0, voxel);

    for (int row = 0; row < blocks; ++row) {
        Block<F> side; // only its first row is used: this block row's part of b
        BOLDSCOPE_UNROLL
        for (int i = 0; i < solveBlock; ++i) side[i] = at<F>(k.in.projections, row * solveBlock + i, voxel);
        for (int column = 0; column <= row; ++column) {
            Block<F> block = normalBlock(k.grams, blockStart(row, column), filter);
            for (int done = 0; done < column; ++done) {
                subtractProduct(block, lower.from(blockStart(row, done)), lower.from(blockStart(column, done)));
            }
            if (column == row) {
                factorDiagonal(block);
                solveRow(side, 0, solveBlock, block);
            } else {
                BOLDSCOPE_UNROLL
                for (int i = 0; i < solveBlock; ++i)
                    solveRow(block, i, solveBlock, lower.from(blockStart(column, column)));
                BOLDSCOPE_UNROLL
                for (int entry = 0; entry < blockEntries; ++entry) {
                    side[entry / solveBlock] =
                        side[entry / solveBlock] - block[entry] * solved[column * solveBlock + entry % solveBlock];
                }
            }
            BOLDSCOPE_UNROLL
            for (int entry = 0; entry < blockEntries; ++entry) lower.set(blockStart(row, column) + entry, block[entry]);
        }
        BOLDSCOPE_UNROLL
        for (int i = 0; i < solveBlock; ++i) {
            solved.set(row * solveBlock + i, side[i]);
            residualSquares = residualSquares - side[i] * side[i];
        }
    }

    put(k.residualSquares, 0, voxel, max(residualSquares, F(0.F)));
    const int first = columns - rowsOf(k.estimates);
    for (int i = first; i < columns; ++i) {
        put(k.estimates, i - first, voxel, solved[i]);
        for (int j = first; j <= i; ++j) {
            put(k.factor, triangle(i - first) + j - first, voxel,
                lower[blockStart(i / solveBlock, j / solveBlock) + i % solveBlock * solveBlock + j % solveBlock]);
        }
    }
}

} // namespace boldscope::math
