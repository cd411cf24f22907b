#include "compute/preprocess/series.hpp"

#include <numeric>

namespace boldscope {
namespace {

Buffer<double> scanMomentsOf(Backend& backend, const Buffer<float>& series, const std::vector<float>& weights) {
    const auto sums = backend.allocate<double>(2, series.rows);
    backend.run(ScanMoments{.series = series, .weights = backend.upload(weights), .sums = sums});
    return backend.download(sums);
}

} // namespace

Buffer<float> correctSliceTiming(Backend& backend, const Volumes& run, const SliceTimes& times, double trSeconds,
                                 double referenceSeconds, const std::vector<int>& kept, bool overwrite) {
    std::vector<float> shift(run.scans.columns);
    for (Index voxel = 0; voxel < std::ssize(shift); ++voxel) {
        shift[voxel] =
            static_cast<float>((referenceSeconds - times.seconds[run.geometry.place(voxel)[times.axis]]) / trSeconds);
    }
    std::vector<int> source(run.scans.rows);
    for (int scan = 0; scan < std::ssize(source); ++scan) {
        const auto later = std::ranges::lower_bound(kept, scan);
        const bool takeEarlier = later == kept.end() || (later != kept.begin() && scan - later[-1] < *later - scan);
        source[scan] = takeEarlier ? later[-1] : *later;
    }
    auto out = overwrite ? run.scans : backend.allocate(run.scans.rows, run.scans.columns);
    backend.run(ShiftInTime{
        .series = run.scans, .shift = backend.upload(shift), .source = backend.upload(source), .shifted = out});
    return out;
}

MeanAndSpread momentsOver(Backend& backend, const Buffer<float>& series, const std::vector<int>& scans) {
    const auto moments = backend.allocate(2, series.columns);
    backend.run(VoxelMoments{.series = series, .scans = backend.upload(scans), .moments = moments});
    const auto onHost = backend.download(moments);
    return {onHost.readRow(0), onHost.readRow(1)};
}

std::vector<double> weightedSums(Backend& backend, const Buffer<float>& series, const std::vector<float>& weights) {
    return scanMomentsOf(backend, series, weights).readRow(0);
}

GlobalSignals globalSignals(Backend& backend, const Buffer<float>& volumes, const Domain& mask) {
    const std::vector<float> weights(mask.size(), 1 / static_cast<float>(mask.size()));
    const auto sums = scanMomentsOf(backend, volumes, mask.unpack(weights).values);
    GlobalSignals signals{sums.readRow(0), sums.readRow(1)};
    const double level = std::reduce(signals.mean.begin(), signals.mean.end()) / static_cast<double>(volumes.rows);
    for (double& value : signals.dvars) value = std::sqrt(value) * (level > 0 ? 1000 / level : 1);
    return signals;
}

Buffer<float> gatherWindows(Backend& backend, const Buffer<float>& image,
                            const std::vector<std::array<int, 2>>& corners, int width, int height) {
    const auto origins = hostBuffer<int>(2, std::ssize(corners));
    for (Index i = 0; i < origins.columns; ++i) {
        origins.row(0)[i] = corners[i][0];
        origins.row(1)[i] = corners[i][1];
    }
    const auto windows = backend.allocate(origins.columns, Index{width} * height);
    backend.run(GatherWindows{
        .image = image, .origins = backend.upload(origins), .width = width, .height = height, .windows = windows});
    return backend.download(windows);
}

} // namespace boldscope
