#include "compute/space/adjacency.hpp"

namespace boldscope {

Adjacency::Adjacency(const Domain& mask, int connectivity) : cells(hostBuffer<int>(1, mask.size())) {
    const Shape inner = mask.geometry.shape;
    const Shape rimmed{inner.x + 2, inner.y + 2, inner.z + 2};
    slots = hostBuffer<int>(1, rimmed.voxels());
    std::ranges::fill(rowOf<int>(slots), -1);
    for (int slot = 0; slot < mask.size(); ++slot) {
        const Eigen::Vector3i place = mask.geometry.place(mask.voxels[slot]);
        cells.data[slot] = static_cast<int>(rimmed.at(place.x() + 1, place.y() + 1, place.z() + 1));
        slots.data[cells.data[slot]] = slot;
    }
    const int farthest = connectivity == 6 ? 1 : (connectivity == 18 ? 2 : 3);
    std::vector<int> offsets;
    for (int i = 0; i < 27; ++i) {
        const Eigen::Vector3i step(i % 3 - 1, i / 3 % 3 - 1, i / 9 - 1);
        const int distance = step.cwiseAbs().sum();
        if (distance > 0 && distance <= farthest)
            offsets.push_back(static_cast<int>(rimmed.at(step.x(), step.y(), step.z())));
    }
    steps = hostRow(offsets);
}

Adjacency Adjacency::uploaded(Backend& backend) const {
    Adjacency copy = *this;
    for (auto* buffer : {&copy.cells, &copy.slots, &copy.steps}) *buffer = backend.upload(*buffer);
    return copy;
}

} // namespace boldscope
