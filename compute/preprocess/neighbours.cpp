#include "compute/preprocess/neighbours.hpp"

#include "compute/core/parallel.hpp"

namespace boldscope {

NeighbourCovariances neighbourCovariances(Backend& backend, const Buffer<float>& series, const Domain& mask,
                                          const std::vector<Eigen::Vector3i>& steps) {
    const Shape shape = mask.geometry.shape;
    const auto slots = mask.slots();
    const auto neighbours = hostBuffer<int>(std::ssize(steps), mask.size());
    parallelFor(mask.size(), [&](Index slot) {
        const Eigen::Vector3i place = mask.geometry.place(mask.voxels[slot]);
        for (Index row = 0; row < neighbours.rows; ++row) {
            const Eigen::Array3i next = place + steps[row];
            const bool inGrid = (next >= 0).all() && (next < Eigen::Array3i(shape.x, shape.y, shape.z)).all();
            const int other = inGrid ? slots[shape.at(next.x(), next.y(), next.z())] : -1;
            neighbours.row(row)[slot] = other < 0 ? static_cast<int>(slot) : other;
        }
    });
    const auto products = backend.allocate(neighbours.rows, mask.size());
    backend.run(NeighbourProducts{.series = series, .neighbours = backend.upload(neighbours), .products = products});
    return {.slots = neighbours, .products = backend.download(products)};
}

} // namespace boldscope
