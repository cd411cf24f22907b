#include "compute/cpu/convolve.hpp"
#include "compute/cpu/mask_runs.hpp"

namespace boldscope::BOLDSCOPE_ISA {

void run(const Smooth& k) {
    const MaskRuns runs(k.shape, k.voxels);
    const Shape shape = runs.box();
    const Index size = Box{nullptr, shape}.size();
    parallelRanges(k.volumes.rows, [&](Index begin, Index end) {
        float* memory = threadScratch(3 * size + lineFloats(shape, k.taps[0]));
        const Box masked{memory, shape};
        const Box spare[2] = {{memory + size, shape}, {memory + 2 * size, shape}};
        std::memset(masked.data, 0, size * sizeof(float));
        for (Index scan = begin; scan < end; ++scan) {
            for (const auto& run : runs) {
                std::memcpy(masked.row(run.y, run.z) + run.x, k.volumes.row(scan) + (k.packed ? run.slot : run.voxel),
                            run.length * sizeof(float));
            }
            Box current = masked;
            for (int axis = 0, passes = 0; axis < 3; ++axis) {
                if (k.taps[axis].columns == 1) continue;
                const Box next = spare[passes++ % 2];
                convolve(current, next, axis, k.taps[axis], Edge::Zero, memory + 3 * size);
                current = next;
            }
            float* out = k.smoothed.row(scan);
            for (const auto& run : runs) {
                const float* values = current.row(run.y, run.z) + run.x;
                for (int i = 0; i < run.length; ++i) out[run.slot + i] = values[i] * k.gain.data[run.slot + i];
            }
            for (Index pad = k.voxels.columns; pad < roundUp(k.voxels.columns, rowPadding); ++pad) out[pad] = 0;
        }
    });
}

void run(const Shrink& k) {
    const float scale = 1.F / static_cast<float>(k.factor.voxels());
    parallelFor(k.volumes.rows * k.to.z, [k, scale](Index plane) {
        const Index scan = plane / k.to.z;
        const Index z = plane % k.to.z;
        float* sums = threadScratch(k.from.x);
        for (Index y = 0; y < k.to.y; ++y) {
            std::memset(sums, 0, k.from.x * sizeof(float));
            for (int line = 0; line < k.factor.y * k.factor.z; ++line) {
                const float* row = k.volumes.row(scan) +
                                   k.from.at(0, y * k.factor.y + line % k.factor.y, z * k.factor.z + line / k.factor.y);
                for (int x = 0; x < k.from.x; ++x) sums[x] += row[x];
            }
            float* out = k.shrunk.row(scan) + k.to.at(0, y, z);
            for (int x = 0; x < k.to.x; ++x) out[x] = 0;
            for (int i = 0; i < k.factor.x; ++i) {
                for (int x = 0; x < k.to.x; ++x) out[x] += scale * sums[x * k.factor.x + i];
            }
        }
    });
}

void run(const NeighbourProducts& k) {
    // Neighbours lie at irregular distances in a mask, so a block of scans is turned, and vectors then run along time.
    constexpr Index blockScans = 64;
    const Index voxels = k.series.columns;
    const HostFloats memory(roundUp(voxels, rowPadding) * blockScans);
    float* const turned = memory.data;
    for (Index first = 0; first < k.series.rows; first += blockScans) {
        const Index scans = least(blockScans, k.series.rows - first);
        parallelFor(divideUp(voxels, rowPadding), [k, turned, first, scans](Index part) {
            float* out = turned + part * rowPadding * blockScans;
            if (scans < blockScans) std::memset(out, 0, rowPadding * blockScans * sizeof(float));
            for (Index scan = 0; scan < scans; ++scan) {
                const float* values = k.series.row(first + scan) + part * rowPadding;
                for (Index i = 0; i < rowPadding; ++i) out[i * blockScans + scan] = values[i];
            }
        });
        parallelFor(voxels, [k, turned, first](Index voxel) {
            const float* own = turned + voxel * blockScans;
            for (Index direction = 0; direction < k.products.rows; ++direction) {
                const float* other = turned + k.neighbours.row(direction)[voxel] * blockScans;
                Batch sum(0.F);
                for (Index scan = 0; scan < blockScans; scan += lanes)
                    sum += Batch::load_unaligned(own + scan) * Batch::load_unaligned(other + scan);
                float& product = k.products.row(direction)[voxel];
                product = sumOfLanes(sum) + (first == 0 ? 0 : product);
            }
        });
    }
}

void run(const GatherWindows& k) {
    parallelFor(k.windows.rows, [k](Index window) {
        for (Index line = 0; line < k.height; ++line) {
            const float* row = k.image.row((k.origins.row(1)[window] + line) % k.image.rows);
            for (Index done = 0; done < k.width;) {
                const Index x = (k.origins.row(0)[window] + done) % k.image.columns;
                const Index count = least(k.width - done, k.image.columns - x);
                std::memcpy(k.windows.row(window) + line * k.width + done, row + x, count * sizeof(float));
                done += count;
            }
        }
    });
}

} // namespace boldscope::BOLDSCOPE_ISA
