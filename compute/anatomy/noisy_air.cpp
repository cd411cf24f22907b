#include "compute/anatomy/noisy_air.hpp"

#include "compute/core/linear_algebra.hpp"

namespace boldscope {
namespace {

constexpr int blockVoxels = 3;

/// Returns the mean difference between neighbours in one block, along the axis on which it is least. An edge between
/// tissues is smooth along some axis, and noise is along none.
float roughnessOf(const Image& image, const Eigen::Vector3i& block) {
    const Shape shape = image.geometry.shape;
    const float* corner = &image.values[blockVoxels * shape.at(block.x(), block.y(), block.z())];
    Eigen::Array3f sums = Eigen::Array3f::Zero();
    constexpr int count = blockVoxels * blockVoxels * blockVoxels;
    for (int i = 0; i < count; ++i) {
        const float* own =
            corner + shape.at(i % blockVoxels, i / blockVoxels % blockVoxels, i / blockVoxels / blockVoxels);
        for (int axis = 0; axis < 3; ++axis) sums[axis] += std::abs(own[shape.step(axis)] - *own);
    }
    return sums.minCoeff() / count;
}

} // namespace

bool blankNoisyAir(Image& image) {
    // Values that are spread evenly over a range differ by a third of it.
    constexpr float roughShareOfRange = 0.14F;
    constexpr float leastRoughShareOfImage = 0.15F;
    const Shape shape = image.geometry.shape;
    if (std::min({shape.x, shape.y, shape.z}) <= blockVoxels) return false;
    const Geometry blocks{{(shape.x - 1) / blockVoxels, (shape.y - 1) / blockVoxels, (shape.z - 1) / blockVoxels}};
    std::vector<float> values;
    std::vector<float> sampled;
    for (Index block = 0; block < blocks.shape.voxels(); block += (blocks.shape.voxels() / 5000) | 1) {
        const Eigen::Vector3i place = blocks.place(block);
        values.push_back(image.values[blockVoxels * shape.at(place.x(), place.y(), place.z())]);
        sampled.push_back(roughnessOf(image, place));
    }
    const float darkest = quantile(values, 0.01);
    const float rough = roughShareOfRange * (quantile(values, 0.99) - darkest);
    if (!(quantile(sampled, 1 - leastRoughShareOfImage) > rough)) return false;

    const Image roughness =
        Image::of(blocks, [&](Index /*block*/, const Point& place) { return roughnessOf(image, place.cast<int>()); });
    const Point last = blocks.extent() - Point::Ones();
    image.geometry.forVoxels([&](Index voxel, const Point& place) {
        const Point inBlocks = (place / blockVoxels - Point::Constant(0.5)).cwiseMax(0).cwiseMin(last);
        image.values[voxel] = roughness.sample(inBlocks) > rough ? 0 : image.values[voxel] - darkest;
    });
    return true;
}

} // namespace boldscope
