
#include "compute/cpu/simd.hpp"
#include "compute/math/phase.hpp"

namespace boldscope::BOLDSCOPE_ISA {
namespace {

template <class K> void sumPlane(const K k, Index volume, int z, float* out) {
    Batch sums[sumCount<K>];
    for (Batch& sum : sums) sum = Batch(0.F);
    for (int y = 0; y < k.shape.y; ++y) {
        math::LineMoments<K, Batch, 0> line;
        for (int x = 0; x < k.shape.x; x += lanes) {
            auto terms = math::termsOf<Batch>(k, volume, k.shape.at(x, y, z));
            if (x + lanes > k.shape.x) {
                const auto inRow = math::laneNumbers<Batch>() < Batch(static_cast<float>(k.shape.x - x));
                BOLDSCOPE_UNROLL
                for (int i = 0; i < math::termCount<K>; ++i) terms[i] = xsimd::select(inRow, terms[i], Batch(0.F));
            }
            line.add(terms, Batch(math::fromCentre(x, k.shape.x)) + math::laneNumbers<Batch>());
        }
        line.spread(Batch(0.F), Batch(math::fromCentre(y, k.shape.y)), Batch(math::fromCentre(z, k.shape.z)),
                    [&](int index, Batch value) { sums[index] += value; });
    }
    for (int i = 0; i < sumCount<K>; ++i) out[i] = sumOfLanes(sums[i]);
}

/// Planes are summed apart and then added in order, so the thread count changes no bit. Tasks go plane by plane
/// through all volumes, which keeps the reference's plane in cache.
template <class K> void reduce(const K& k) {
    const Index volumes = k.sums.rows;
    const HostFloats planes(volumes * k.shape.z * sumCount<K>);
    parallelFor(volumes * k.shape.z, [&](Index task) {
        sumPlane(k, task % volumes, static_cast<int>(task / volumes), planes.data + task * sumCount<K>);
    });
    for (Index volume = 0; volume < volumes; ++volume) {
        for (int i = 0; i < sumCount<K>; ++i) {
            double sum = 0;
            for (Index z = 0; z < k.shape.z; ++z) sum += planes.data[(z * volumes + volume) * sumCount<K> + i];
            k.sums.row(volume)[i] = sum;
        }
    }
}

} // namespace

void run(const AMatrix& k) { reduce(k); }
void run(const ClassicAMatrix& k) { reduce(k); }

} // namespace boldscope::BOLDSCOPE_ISA
