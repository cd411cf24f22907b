#include "compute/cuda/device.cuh"
#include "compute/cuda/pack.cuh"
#include "compute/math/least_squares.hpp"

#include <cuda_pipeline.h>

namespace boldscope::cuda {
namespace {

constexpr int scansPerStage = 4;

/// A thread takes `Voxels` voxels through all scans, `Columns` columns at a time. Its scans arrive through a ring of
/// its own in shared memory, so that many are in flight at no cost in registers.
template <int Voxels, int Columns, int Stages, int Threads>
__global__ void __launch_bounds__(Threads, 384 / Threads) fitOls(const __grid_constant__ FitOls k, Index width) {
    using Values = Pack<Voxels>;
    constexpr int fetched = roundUp(Columns, 4);
    __shared__ Values ring[Stages][scansPerStage][Threads];
    __shared__ __align__(16) float basisRings[Threads / warp][Stages][scansPerStage * fetched];
    auto& basisRing = basisRings[threadIdx.x / warp];
    const bool inImage = globalThread() * Voxels < width; // the others still fetch their warp's share of the basis
    const Index voxel = inImage ? globalThread() * Voxels : 0;
    const int scans = math::rowsOf(k.series);
    math::OlsFit<float> fits[Voxels];

    for (int first = 0;; first += Columns) {
        math::Registers<float, Columns> projections[Voxels];
        math::SeriesSums<float> sums[Voxels];
        const float* next = k.series.data + voxel;

        const auto fetch = [&](int stage) {
#pragma unroll
            for (int i = 0; i < scansPerStage; ++i, next += k.series.stride) {
                if (stage * scansPerStage + i < scans)
                    __pipeline_memcpy_async(&ring[stage % Stages][i][threadIdx.x], next, sizeof(Values));
            }
#pragma unroll
            for (int pass = 0; pass < divideUp(fetched, warp); ++pass) {
                const int four = pass * warp + threadIdx.x % warp;
                const int scan = stage * scansPerStage + four / (fetched / 4);
                if (four >= fetched || scan >= scans) continue;
                __pipeline_memcpy_async(basisRing[stage % Stages] + 4 * four,
                                        k.basis.row(scan) + first + four % (fetched / 4) * 4, sizeof(float4));
            }
            __pipeline_commit();
        };
        __syncwarp();
        for (int stage = 0; stage < Stages - 1; ++stage) fetch(stage);
        __pipeline_wait_prior(Stages - 2);
        const Values offset = k.constantShare.given() ? ring[0][0][threadIdx.x] : Values{};

        const auto consume = [&](int stage, int i) {
            const Values values = ring[stage % Stages][i][threadIdx.x];
            const float* basis = basisRing[stage % Stages] + i * fetched;
#pragma unroll
            for (int v = 0; v < Voxels; ++v) {
                const float centred = values[v] - offset[v];
                sums[v].add(centred);
                projections[v].addScaled(centred, basis);
            }
        };
        int stage = 0;
#pragma unroll 1
        for (; stage < scans / scansPerStage; ++stage) {
            __pipeline_wait_prior(Stages - 2);
            __syncwarp();
            fetch(stage + Stages - 1);
#pragma unroll
            for (int i = 0; i < scansPerStage; ++i) consume(stage, i);
        }
        __pipeline_wait_prior(0);
        __syncwarp();
#pragma unroll 1
        for (int i = 0; i < scans % scansPerStage; ++i) consume(stage, i);

#pragma unroll
        for (int column = 0; column < Columns; ++column) {
            if (first + column >= k.basis.columns) break;
            Values values;
#pragma unroll
            for (int v = 0; v < Voxels; ++v) {
                values[v] = projections[v][column];
                fits[v].take(k, first + column, values[v]);
            }
            if (inImage) values.store(k.projections.row(first + column) + voxel);
        }
        if (first + Columns < k.basis.columns) continue;
#pragma unroll
        for (int v = 0; v < Voxels; ++v) {
            if (inImage) fits[v].finish(k, voxel + v, offset[v], sums[v]);
        }
        return;
    }
}

template <int Voxels, int Columns, int Stages, int Threads = 128> void launchFit(Device& device, const FitOls& k) {
    const Index width = roundUp(k.series.columns, rowPadding);
    device.launch(fitOls<Voxels, Columns, Stages, Threads>, {blocksFor(width / Voxels, Threads), Threads}, k, width);
}

} // namespace

void run(Device& device, const FitOls& k) {
    const Index columns = k.basis.columns;
    if (columns <= 2) return launchFit<4, 2, 4, warp>(device, k);
    // Several voxels to a thread share the loads of the basis, but a small image must still fill the GPU.
    if (k.series.columns < Index{device.properties().multiProcessorCount} * 2048) {
        if (columns <= 16) return launchFit<1, 16, 8>(device, k);
        return launchFit<1, 32, 8>(device, k);
    }
    if (columns <= 4) return launchFit<4, 4, 4>(device, k);
    if (columns <= 12) return launchFit<4, 12, 4>(device, k);
    if (columns <= 20) return launchFit<4, 20, 4>(device, k);
    if (columns <= 24) return launchFit<4, 24, 4>(device, k);
    if (columns > 32 && columns <= 40) return launchFit<2, 40, 6>(device, k);
    return launchFit<2, 32, 6>(device, k);
}

} // namespace boldscope::cuda
