#pragma once

#include "compute/math/least_squares.hpp"

// Residuals are formed a tile of scans at a time, which stays in registers from the load to the last product. A value
// that comes from scratch then serves a whole lag block or a whole tile, so arithmetic and not loading sets the pace.
namespace boldscope::math {

template <class F> constexpr int tileScans = Number<F>::scansInRegisters;
template <class F> using ScanTile = Registers<F, tileScans<F>>;

BOLDSCOPE_SHARED int inLagBlocks(Index lags) { return static_cast<int>(roundUp(lags, lagBlock)); }

/// Returns how many earlier scans a filter needs in scratch.
BOLDSCOPE_SHARED int reachOf(const FilterTables& filter) {
    return filter.taps.given() ? inLagBlocks(filter.taps.rows - 1) : 0;
}

/// Returns the scratch that `forResidualTiles` needs to keep `past` results.
BOLDSCOPE_SHARED int scratchFor(const FitResiduals& in, int past) {
    return past + reachOf(in.filter) + stretchScans + rowsOf(in.projections);
}

/// Filters the tile that starts at `scan`. It is in `values`, and also at `signal`, after the scans before it.
template <class F>
BOLDSCOPE_SHARED void filterTile(const FilterTables& filter, int scan, Scratch<F> signal, ScanTile<F>& values) {
    const int reach = reachOf(filter);
    const float* steady = filter.steady.row(scan / stretchScans);
    if (steady[reach] != 0) {
        for (int lag = 0; lag < reach; lag += lagBlock) {
            const Uniform<lagBlock> block(steady + lag);
            Registers<F, lagBlock> earliestFirst;
            BOLDSCOPE_UNROLL
            for (int i = 0; i < lagBlock; ++i) earliestFirst[i] = F(block[lagBlock - 1 - i]);
            addCorrelation(values, earliestFirst, signal.from(-lag - lagBlock));
        }
        return;
    }
    values = {};
    for (int lag = 0; lag < rowsOf(filter.taps); ++lag) {
        const Uniform<tileScans<F>> taps(filter.taps.row(lag) + scan);
        BOLDSCOPE_UNROLL
        for (int i = 0; i < tileScans<F>; ++i) values[i] = F(taps[i]) * signal[i - lag] + values[i];
    }
}

/// Calls `take(scan, tile, place)` for each tile of a voxel's residuals, which are 0 past the end of the series. If
/// `take` stores the tile at `place`, it finds the `past` residuals before it there too. `past` is a multiple of 4.
template <class F, class Take>
BOLDSCOPE_SHARED void forResidualTiles(const FitResiduals& in, Index voxel, int past, Scratch<F> window,
                                       const Take& take) {
    // A filtered tile replaces the oldest unfiltered scans, which the next tile no longer needs.
    const int reach = reachOf(in.filter);
    const Scratch<F> projections = window.from(past + reach + stretchScans);
    window.clear(0, past + reach);
    projections.fill(in.projections, voxel);
    const F offset = offsetOf<F>(in.series, voxel, in.centred);
    for (int start = 0; start < rowsOf(in.series); start += stretchScans) {
        for (int first = 0; first < stretchScans && start + first < rowsOf(in.series); first += tileScans<F>) {
            const int scan = start + first;
            ScanTile<F> values = loadScans<tileScans<F>>(in.series, voxel, scan, offset);
            ScanTile<F> fitted;
            for (int column = 0; column < rowsOf(in.basisRows); ++column)
                fitted.addScaled(projections[column], in.basisRows.row(column) + scan);
            BOLDSCOPE_UNROLL
            for (int i = 0; i < tileScans<F>; ++i) values[i] = values[i] - offset - fitted[i];
            if (in.filter.taps.given()) {
                const Scratch<F> signal = window.from(past + reach + first);
                BOLDSCOPE_UNROLL
                for (int i = 0; i < tileScans<F>; ++i) signal.set(i, values[i]);
                filterTile(in.filter, scan, signal, values);
            }
            take(scan, values, window.from(past + first));
        }
        slide(window, past + reach);
    }
}

BOLDSCOPE_SHARED VoxelWork workOf(const Residuals& k) { return {k.residuals.columns, scratchFor(k.in, 0)}; }

template <class F> BOLDSCOPE_SHARED void apply(const Residuals& k, Index voxel, Scratch<F> scratch) {
    const int lost = rowsOf(k.in.series) - rowsOf(k.residuals);
    const F percent = percentScale<F>(k.mean, voxel);
    const F lagWeight = k.lagWeight.given() ? at<F>(k.lagWeight, 0, voxel) : F(0.F);
    F previous(0.F);
    F squares(0.F);
    forResidualTiles(k.in, voxel, 0, scratch, [&](int scan, const ScanTile<F>& tile, Scratch<F> /*place*/) {
        BOLDSCOPE_UNROLL
        for (int i = 0; i < tileScans<F>; ++i) {
            const F value = percent * (lagWeight * previous + tile[i]);
            previous = tile[i];
            if (scan + i < lost || scan + i >= rowsOf(k.in.series)) continue;
            squares = value * value + squares;
            put(k.residuals, scan + i - lost, voxel, value);
        }
    });
    const F scale = tStatistic(F(k.length), squares);
    for (int first = 0; first < k.residuals.rows && k.length > 0; first += stretchScans) {
        loadStretch(k.residuals, voxel, F(0.F), first, scratch);
        for (int i = 0; i < stretchScans && first + i < k.residuals.rows; ++i)
            put(k.residuals, first + i, voxel, scale * scratch[i]);
    }
}

BOLDSCOPE_SHARED VoxelWork workOf(const LagProducts& k) {
    const int lags = inLagBlocks(k.products.rows);
    return {k.products.columns, lags + scratchFor(k.in, lags)};
}

template <class F> BOLDSCOPE_SHARED void apply(const LagProducts& k, Index voxel, Scratch<F> products) {
    const int lags = inLagBlocks(k.products.rows);
    products.clear(0, lags);
    forResidualTiles(k.in, voxel, lags, products.from(lags), [&](int, const ScanTile<F>& tile, Scratch<F> place) {
        BOLDSCOPE_UNROLL
        for (int i = 0; i < tileScans<F>; ++i) place.set(i, tile[i]);
        for (int lag = 0; lag < lags; lag += lagBlock) {
            Registers<F, lagBlock> longestFirst;
            addCorrelation(longestFirst, tile, place.from(1 - lagBlock - lag));
            BOLDSCOPE_UNROLL
            for (int i = 0; i < lagBlock; ++i)
                products.set(lag + i, products[lag + i] + longestFirst[lagBlock - 1 - i]);
        }
    });
    for (int lag = 0; lag < rowsOf(k.products); ++lag) put(k.products, lag, voxel, products[lag]);
}

BOLDSCOPE_SHARED VoxelWork workOf(const GroupSquares& k) {
    return {k.squares.columns, rowsOf(k.squares) + scratchFor(k.in, 0)};
}

template <class F> BOLDSCOPE_SHARED void apply(const GroupSquares& k, Index voxel, Scratch<F> squares) {
    const int groups = rowsOf(k.squares);
    squares.clear(0, groups);
    forResidualTiles(k.in, voxel, 0, squares.from(groups), [&](int row, const ScanTile<F>& tile, Scratch<F> /*place*/) {
        BOLDSCOPE_UNROLL
        for (int i = 0; i < tileScans<F>; ++i) {
            const int group = k.groups.data[row + i];
            squares.set(group, tile[i] * tile[i] + squares[group]);
        }
    });
    for (int group = 0; group < groups; ++group) put(k.squares, group, voxel, squares[group]);
}

} // namespace boldscope::math
