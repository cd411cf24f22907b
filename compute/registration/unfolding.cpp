#include "compute/registration/unfolding.hpp"

namespace boldscope {
namespace {

/// Returns the factor by which a field changes the volume of a voxel.
float volumeAt(const WarpField& field, int voxel) {
    Eigen::Matrix3f jacobian = Eigen::Matrix3f::Identity();
    for (int row = 0; row < 3; ++row) {
        const float* own = field.shifts.row(row) + voxel;
        for (int axis = 0; axis < 3; ++axis)
            jacobian(row, axis) += (own[field.grid.shape.step(axis)] - own[-field.grid.shape.step(axis)]) / 2;
    }
    return jacobian.determinant();
}

/// Returns the voxels and the 26 around each, as far as they lie inside the field's rim.
std::vector<int> withNeighbours(const WarpField& field, const std::vector<int>& voxels) {
    const Geometry& grid = field.grid;
    std::vector<int> grown;
    for (const int voxel : voxels) {
        for (int i = 0; i < 27; ++i)
            grown.push_back(voxel + static_cast<int>(grid.shape.at(i % 3 - 1, i / 3 % 3 - 1, i / 9 - 1)));
    }
    std::ranges::sort(grown);
    grown.erase(std::ranges::unique(grown).begin(), grown.end());
    std::erase_if(grown, [&](int voxel) {
        const Eigen::Array3d place = grid.place(voxel).cast<double>();
        return (place <= field.rim).any() || (place >= grid.extent().array() - field.rim - 1).any();
    });
    return grown;
}

void smoothAt(const WarpField& field, const std::vector<int>& voxels) {
    for (int row = 0; row < 3; ++row) {
        float* shifts = field.shifts.row(row);
        for (const int voxel : voxels) {
            float sum = 0;
            for (int axis = 0; axis < 3; ++axis)
                sum += shifts[voxel - field.grid.shape.step(axis)] + shifts[voxel + field.grid.shape.step(axis)];
            shifts[voxel] = sum / 6;
        }
    }
}

} // namespace

std::vector<int> unfold(const WarpField& field, std::vector<int> suspects) {
    constexpr float leastVolume = 0.04F;
    constexpr int mostRounds = 60;
    constexpr int roundsPerWidening = 15;
    for (int round = 0; round < mostRounds; ++round) {
        std::erase_if(suspects, [&](int voxel) { return volumeAt(field, voxel) >= leastVolume; });
        // A fold that its nearest neighbours cannot pull open is held by those further out.
        for (int ring = 0; ring <= round / roundsPerWidening; ++ring) suspects = withNeighbours(field, suspects);
        smoothAt(field, suspects);
        suspects = withNeighbours(field, suspects);
    }
    std::erase_if(suspects, [&](int voxel) { return volumeAt(field, voxel) > 0; });
    return suspects;
}

} // namespace boldscope
