#include "app/io/transforms.hpp"

#include "app/io/nifti.hpp"
#include "app/io/table.hpp"

#include <fmt/core.h>

namespace boldscope {
namespace {

/// ITK's x runs to the left and its y backwards.
Transform toLps() { return Transform(Eigen::Scaling(-1.0, -1.0, 1.0)); }

/// Returns the transform from an image's millimetres to those at which ITK has the same voxel, before `toLps`. Where a
/// header's forms differ, ITK takes the qform, unless the sform has the scanner's code and no shear.
Transform toItkWorld(const NiftiHeader& header) {
    constexpr double mostShear = 1e-4;
    const Transform& own = header.geometry.toWorld;
    const bool keepsSform = header.sformCode == static_cast<int>(WorldCode::Scanner) &&
                            own.linear().colwise().normalized().isUnitary(mostShear);
    return header.qform && !keepsSform ? *header.qform * own.inverse() : Transform::Identity();
}

} // namespace

std::string formatTransforms(const std::vector<Transform>& transforms) {
    std::vector<std::string> header;
    for (int i = 0; i < 12; ++i) header.push_back(fmt::format("m{}{}", i / 4 + 1, i % 4 + 1));
    Matrix rows(transforms.size(), 12);
    for (Index scan = 0; scan < rows.rows(); ++scan)
        rows.row(scan) = transforms[scan].affine().reshaped<Eigen::RowMajor>().transpose();
    return formatTable(header, rows);
}

std::string formatItkTransform(const NiftiHeader& target, const Mapping& toSource, const NiftiHeader& source) {
    const Route& route = toSource.route(target.geometry.space, source.geometry.space);
    assert(route.isAffine());
    const Transform lps = toLps() * toItkWorld(source) * route.affinePart() * toItkWorld(target).inverse() * toLps();
    std::string numbers;
    for (int i = 0; i < 12; ++i) numbers += fmt::format(" {:.10g}", i < 9 ? lps(i / 3, i % 3) : lps(i - 9, 3));
    return "#Insight Transform File V1.0\n#Transform 0\nTransform: AffineTransform_double_3_3\nParameters:" + numbers +
           "\nFixedParameters: 0 0 0\n";
}

std::string encodeItkField(const NiftiHeader& target, const Geometry& grid, const Mapping& toSource,
                           const NiftiHeader& source) {
    // Digits that mean nothing would double the size of the compressed file.
    constexpr float stepsPerMm = 256;
    const Geometry inItk{grid.shape, toItkWorld(target) * grid.toWorld, grid.space};
    const Route start = toLps() * inItk.toWorld;
    const Route end =
        Route(grid.toWorld).then(toSource.route(grid.space, source.geometry.space)).then(toLps() * toItkWorld(source));
    const auto shifts = hostBuffer(3, grid.shape.voxels());
    grid.forVoxels([&](Index voxel, const Point& place) {
        const Point shift = end(place) - start(place);
        for (int axis = 0; axis < 3; ++axis)
            shifts.row(axis)[voxel] = static_cast<float>(static_cast<Index>(stepsPerMm * shift[axis])) / stepsPerMm;
    });
    return encodeNifti(NiftiHeader::of(inItk), shifts, {.description = "displacements for ITK, mm", .isVectors = true});
}

} // namespace boldscope
