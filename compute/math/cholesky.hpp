#pragma once

#include "compute/math/normal_matrix.hpp"

namespace boldscope::math {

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
    return {k.residualSquares.columns, blockStart(columns / solveBlock, 0) + columns + normalMatrixScratch(k)};
}

template <class F> BOLDSCOPE_SHARED void apply(const SolveWhitened& k, Index voxel, Scratch<F> lower) {
    const int columns = rowsOf(k.in.projections);
    const int blocks = columns / solveBlock;
    const Scratch<F> solved = lower.from(blockStart(blocks, 0));
    const NormalMatrix<F> normal(k, voxel, solved.from(columns));
    F residualSquares = at<F>(k.in.squares, 0, voxel);

    for (int row = 0; row < blocks; ++row) {
        normal.beginRow(k, row);
        Block<F> side; // only its first row is used: this block row's part of b
        BOLDSCOPE_UNROLL
        for (int i = 0; i < solveBlock; ++i) side[i] = at<F>(k.in.projections, row * solveBlock + i, voxel);
        for (int column = 0; column <= row; ++column) {
            Block<F> block = normal.block(k, row, column);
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
