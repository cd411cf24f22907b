#include "compute/math/series.hpp"

#include "compute/cpu/simd.hpp"
#include "compute/math/boxcar.hpp"

namespace boldscope::BOLDSCOPE_ISA {

using math::at;
using math::Scratch;

void run(const FitOls& k) {
    const int scans = math::rowsOf(k.series);
    forVoxels({k.series.columns, math::inStretches(scans)}, [k, scans](Index voxel, Scratch<Batch> signal) {
        const Batch offset = math::offsetOf<Batch>(k.series, voxel, k.constantShare.given());
        math::loadSeries(k.series, voxel, offset, signal);
        math::SeriesSums<Batch> sums;
        for (int scan = 0; scan < scans; ++scan) sums.add(signal[scan]);
        math::OlsFit<Batch> fit;
        math::project(signal, k.basis, [&](int column, Batch projection) {
            math::put(k.projections, column, voxel, projection);
            fit.take(k, column, projection);
        });
        fit.finish(k, voxel, offset, sums);
    });
}

void run(const VoxelMoments& k) {
    // Long stretches of each scan stream from memory; a batch at a time would miss the cache at every scan.
    constexpr Index stretch = 2048;
    const Index width = roundUp(k.series.columns, rowPadding);
    parallelFor(divideUp(width, stretch), [k, width](Index part) {
        const Index first = part * stretch;
        const Index batches = least(stretch, width - first) / lanes;
        math::Moments<Batch> moments[stretch / lanes];
        for (Index i = 0; i < batches; ++i) moments[i].offset = at<Batch>(k.series, k.scans.data[0], first + i * lanes);
        for (Index scan = 0; scan < k.scans.columns; ++scan) {
            const float* values = k.series.row(k.scans.data[scan]) + first;
            for (Index i = 0; i < batches; ++i) moments[i].add(Batch::load_unaligned(values + i * lanes));
        }
        for (Index i = 0; i < batches; ++i) moments[i].finish(k, first + i * lanes);
    });
}

void run(const ScanMoments& k) {
    parallelFor(k.series.rows, [k](Index scan) {
        Batch signal(0.F);
        Batch change(0.F);
        for (Index voxel = 0; voxel < k.series.columns; voxel += lanes)
            math::addScanMoments(k, scan, voxel, signal, change);
        k.sums.row(0)[scan] = sumOfLanes(signal);
        k.sums.row(1)[scan] = sumOfLanes(change);
    });
}

void run(const BoxcarBank& k) {
    constexpr int together = 8;
    parallelFor(k.signals.rows, [k](Index row) {
        const Index samples = k.signals.columns;
        const Index lead = roundUp(k.widths, together);
        float* padded = threadScratch(lead + samples + lanes);
        std::memset(padded, 0, (lead + samples + lanes) * sizeof(float));
        std::memcpy(padded + lead, k.signals.row(row), samples * sizeof(float));
        for (Index end = 0; end < samples; end += lanes) {
            Batch sum(0.F);
            for (int first = 0; first < k.widths; first += together) {
                const auto scaled = math::widenBoxcar<together>(padded + lead + end, first, sum);
                float tile[together][lanes];
                for (int i = 0; i < together; ++i) scaled[i].store_unaligned(tile[i]);
                const Index widths = least(together, k.widths - first);
                for (Index lane = 0; lane < least(lanes, samples - end); ++lane) {
                    float* out = k.bank.row(row) + (end + lane) * k.widths + first;
                    for (Index i = 0; i < widths; ++i) out[i] = tile[i][lane];
                }
            }
        }
    });
}

void run(const BestBoxcar& k) {
    constexpr int together = 32;
    const int lead = math::rowsOf(k.scales);
    forVoxels({k.series.columns, lead + math::inStretches(k.series.rows)},
              [k, lead](Index voxel, Scratch<Batch> scratch) {
                  scratch.clear(0, lead);
                  const Scratch<Batch> signal = scratch.from(lead);
                  math::loadSeries(k.series, voxel, Batch(0.F), signal);
                  Batch best(0.F);
                  Batch end(0.F);
                  for (int first = 0; first < lead; first += together) {
                      math::searchBoxcars<together>(k, voxel, first, [&](int scan) { return signal[scan]; }, best, end);
                  }
                  int places[lanes];
                  xsimd::to_int(end * Batch(lanes) + math::laneNumbers<Batch>()).store_unaligned(places);
                  math::finishBoxcar(k, voxel, end,
                                     [&](int back) { return math::gather<Batch>(signal.from(-back).data, places); });
              });
}

void run(const StreamRead& k) {
    parallelFor(k.values.rows, [k](Index row) {
        Batch largest(0.F);
        for (Index column = 0; column < k.values.columns; column += lanes) {
            largest = xsimd::max(largest, at<Batch>(k.values, row, column));
        }
        raiseTo(k.largest.data, largest);
    });
}

} // namespace boldscope::BOLDSCOPE_ISA
