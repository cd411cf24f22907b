#pragma once

#include "compute/core/view.hpp"

namespace boldscope {

struct VoxelMoments {
    static constexpr const char* name = "voxel mean and spread";
    In series;
    Indices scans;
    Out moments; ///< rows: mean, standard deviation

    void assertValid() const { assert(arePadded(series, moments) && scans.columns > 0); }
    Index bytes() const { return series.slice(0, scans.columns).bytes(); }
    Out result() const { return moments; }
};

/// For each scan, weighted sums over voxels: of the signal, and of its squared change since the scan before.
struct ScanMoments {
    static constexpr const char* name = "global signal and DVARS";
    In series;
    In weights;
    View<double> sums; ///< 2 × scans

    void assertValid() const {
        assert(arePadded(series, weights) && weights.columns == series.columns && sums.columns == series.rows);
    }
    Index bytes() const { return series.bytes(); }
    View<double> result() const { return sums; }
};

/// Scans on each side that the slice-timing interpolator reaches.
constexpr int shiftRadius = 6;

/// out[t] = in(t + shift), by a Lanczos-windowed sinc. `shifted` may be `series`.
struct ShiftInTime {
    static constexpr const char* name = "slice timing";
    In series;
    In shift;       ///< per voxel, in scans, between −1 and 1
    Indices source; ///< the scan that stands in for each one: itself, unless it must not spread
    Out shifted;

    void assertValid() const { assert(arePadded(series, shift, shifted) && source.columns == series.rows); }
    Index bytes() const { return 2 * series.bytes(); }
    Out result() const { return shifted; }
};

/// Copies the series of some voxels.
struct PickVoxels {
    static constexpr const char* name = "voxel sample";
    In series;
    Indices voxels; ///< one row, and 0 in the padding
    Out picked;

    void assertValid() const { assert(arePadded(voxels, picked) && voxels.columns == picked.columns); }
    Index bytes() const { return 2 * picked.bytes(); }
    Out result() const { return picked; }
};

/// The autocorrelation of series whose mean is 0, at lags 1 to `correlation.rows`.
struct Autocorrelation {
    static constexpr const char* name = "autocorrelation";
    In series;
    In skipped; ///< optional, 2 × voxels: the first and last of some scans that are levelled with the rest
    Out correlation;
    Out squares;

    void assertValid() const { assert(arePadded(series, skipped, correlation, squares)); }
    Index bytes() const { return series.bytes() + correlation.bytes(); }
    Out result() const { return correlation; }
};

/// bank[row][t × widths + w − 1] = (x[t − w + 1] + … + x[t]) / √w. Here each row is one signal.
struct BoxcarBank {
    static constexpr const char* name = "boxcar bank";
    In signals;
    int widths = 0;
    Out bank;

    Index bytes() const { return signals.bytes() + bank.bytes(); }
    Out result() const { return bank; }
};

/// One over the standard deviation of a sum of 1, 2, … scans of each voxel's noise.
struct BoxcarScales {
    static constexpr const char* name = "boxcar noise scales";
    In correlation;
    In squares;
    float scans = 0;
    Out scales;

    Index bytes() const { return correlation.bytes() + scales.bytes(); }
    Out result() const { return scales; }
};

/// Each voxel's boxcar with the largest scaled sum, without storing the bank.
struct BestBoxcar {
    static constexpr const char* name = "best boxcar";
    In series;
    In scales; ///< widths × voxels
    Out best;  ///< rows: first scan, last scan, signed score

    void assertValid() const { assert(arePadded(series, scales, best) && scales.columns == series.columns); }
    Index bytes() const { return series.bytes() + scales.bytes(); }
    Out result() const { return best; }
};

/// Reads memory as fast as it can: the measured ceiling that other kernels are held against.
struct StreamRead {
    static constexpr const char* name = "stream read";
    In values;
    Out largest; ///< 1 × 1, zeroed

    Index bytes() const { return values.bytes(); }
    Out result() const { return largest; }
};

} // namespace boldscope
