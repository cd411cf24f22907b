#include "app/steps/assess_quality.hpp"

namespace boldscope {

std::vector<Quality> AssessQuality::operator()(StepContext& context, const std::vector<Volumes>& runs,
                                               const Domain& mask) const {
    constexpr Index mostCarpetRows = 240;
    const Index rows = std::min(mostCarpetRows, mask.size());
    // A voxel's series is a window one column wide in the matrix of all scans.
    std::vector<std::array<int, 2>> corners;
    for (Index row = 0; row < rows; ++row) corners.push_back({mask.voxels[row * mask.size() / rows], 0});
    std::vector<Quality> results;
    for (const Volumes& run : runs) {
        const Quality& quality = results.emplace_back(Quality{
            .signals = globalSignals(context.backend(), run.scans, mask),
            .carpet = gatherWindows(context.backend(), run.scans, corners, 1, static_cast<int>(run.scans.rows))});
        for (Index row = 0; row < rows; ++row) {
            auto series = Eigen::ArrayXf::Map(quality.carpet.row(row), quality.carpet.columns);
            series -= series.mean();
            series /= std::sqrt(series.square().mean()) + 1e-20F;
        }
    }
    return results;
}

Footprint AssessQuality::footprintOf(const std::vector<Quality>& runs) {
    Footprint footprint;
    for (const Quality& run : runs) footprint.add(run.carpet);
    return footprint;
}

} // namespace boldscope
