#include "app/steps/mask_maps.hpp"

#include "compute/core/parallel.hpp"

namespace boldscope {

AnalysisMask MaskMaps::operator()(StepContext& context, const std::vector<Scans>& series) const {
    const Scans& maps = series[0];
    const Geometry& grid = maps.volumes.geometry;
    const Buffer<float>& values = maps.volumes.scans;
    // For each voxel, these count the maps that are not 0, and sum how far the maps differ from the first.
    Eigen::ArrayXf filled = Eigen::ArrayXf::Zero(values.columns);
    Eigen::ArrayXf change = filled;
    constexpr Index stretch = 4096;
    parallelFor(divideUp(values.columns, stretch), [&](Index part) {
        const Index first = part * stretch;
        const Index count = std::min(stretch, values.columns - first);
        for (Index map = 0; map < values.rows; ++map) {
            const auto own = Eigen::ArrayXf::Map(values.row(map) + first, count);
            filled.segment(first, count) += (own != 0).cast<float>();
            change.segment(first, count) += (own - Eigen::ArrayXf::Map(values.data + first, count)).abs();
        }
    });
    const auto isInAll = [&](int voxel) { return filled[voxel] == static_cast<float>(values.rows); };
    AnalysisMask mask{.isUsers = !options.file.empty()};
    Domain& domain = mask.domain;
    domain = mask.isUsers ? options.read(context.sources(), grid, form) : Domain::where(grid, isInAll);

    Facts& facts = context.facts();
    const auto isNotFinite = [&](int voxel) { return maps.notFinite[voxel] != 0; };
    const auto isConstant = [&](int voxel) { return change[voxel] == 0; };
    leaveOut(domain, "NaN or infinite", isNotFinite, facts);
    if (values.rows > 1) leaveOut(domain, "the same in every map", isConstant, facts);
    if (std::ranges::none_of(domain.voxels, [&](int voxel) { return filled[voxel] > 0; })) domain.voxels.clear();
    options.noteSize(domain, "the finite voxels that are not 0", facts);
    if (const auto partly = domain.size() - std::ranges::count_if(domain.voxels, isInAll);
        values.rows > 1 && partly > 0) {
        facts.push_back({"Zeros", fmt::format("{} voxels of the mask are 0 in some maps", partly),
                         "they count as data; without --mask they are left out", true});
    }
    mask.mean = std::make_shared<const Image>(domain.filled());
    return mask;
}

} // namespace boldscope
