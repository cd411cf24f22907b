#include "compute/cuda/convolve.cuh"
#include "compute/cuda/pack.cuh"

namespace boldscope::cuda {
namespace {

constexpr int copyThreads = 256;

__device__ float maskedValue(const Smooth& k, const float* volume, int voxel) {
    const int slot = __ldg(k.slots.data + voxel);
    return slot < 0 ? 0 : __ldg(volume + (k.packed ? slot : voxel));
}

__global__ void unpackMasked(const __grid_constant__ Smooth k, Out volumes) {
    const Index voxel = globalThread();
    if (voxel < volumes.columns)
        volumes.row(blockIdx.y)[voxel] = maskedValue(k, k.volumes.row(blockIdx.y), static_cast<int>(voxel));
}

__global__ void packScaled(const __grid_constant__ Smooth k, In volumes) {
    const Index slot = globalThread();
    if (slot >= roundUp(k.voxels.columns, rowPadding)) return;
    k.smoothed.row(blockIdx.y)[slot] =
        slot < k.voxels.columns ? volumes.row(blockIdx.y)[k.voxels.data[slot]] * k.gain.data[slot] : 0;
}

/// Three passes through memory, for filters of any length.
void smoothInPasses(Device& device, const Smooth& k) {
    const Index scans = k.volumes.rows;
    const Buffer<float> spare[2] = {device.temporary(scans, k.shape.voxels()),
                                    device.temporary(scans, k.shape.voxels())};
    device.launch(unpackMasked, {dim3(blocksFor(k.shape.voxels(), copyThreads), scans), copyThreads}, k, Out(spare[0]));
    int current = 0;
    for (int axis = 0; axis < 3; ++axis) {
        if (k.taps[axis].columns == 1) continue;
        convolve(device, spare[current], nullptr, spare[1 - current], k.shape, axis, k.taps[axis], Edge::Zero);
        current = 1 - current;
    }
    device.launch(packScaled, {dim3(blocksFor(k.voxels.columns + rowPadding, copyThreads), scans), copyThreads}, k,
                  In(spare[current]));
}

constexpr int widestFused = 256;
constexpr int fusedThreads = 512;
constexpr int rowsPerThread = 4;

/// A block takes a band of rows through all planes of one scan, and reads and writes each voxel once. Per plane: each
/// thread filters its four rows along y from shared memory, which holds them filtered along x, and adds them to
/// the planes that are pending along z, in registers.
template <int Radius>
__global__ void __launch_bounds__(fusedThreads, 1)
    smoothFused(const __grid_constant__ Smooth k, int bandRows, int pitch) {
    constexpr int count = 2 * Radius + 1;
    constexpr int lead = roundUp(Radius, 4);
    extern __shared__ __align__(16) float planes[];
    __shared__ __align__(16) float allTaps[3][roundUp(count, 4)];
    const int haloRows = bandRows + 2 * Radius;
    const int rawPitch = pitch + lead; // one gap of zeros serves the rows on both its sides
    float* raw = planes + lead;
    float* alongX = raw + haloRows * rawPitch;
    const int threads = blockDim.x * blockDim.y;
    const int thread = threadIdx.y * blockDim.x + threadIdx.x;
    for (int i = thread; i < haloRows * rawPitch + lead; i += threads) raw[i - lead] = 0;
    for (int i = thread; i < 3 * count; i += threads) {
        const In taps = k.taps[i / count];
        const int index = i % count - Radius + static_cast<int>(taps.columns / 2);
        allTaps[i / count][i % count] = index >= 0 && index < taps.columns ? taps.data[index] : 0;
    }
    const float* volume = k.volumes.row(blockIdx.y);
    float* out = k.smoothed.row(blockIdx.y);
    const int x = threadIdx.x;
    const int top = blockIdx.x * bandRows;
    const int plane = k.shape.x * k.shape.y;
    const int firstRow = thread / (pitch / 4);
    const int first = thread % (pitch / 4) * 4;
    for (Index pad = k.voxels.columns + thread; blockIdx.x == 0 && pad < roundUp(k.voxels.columns, rowPadding);
         pad += threads)
        out[pad] = 0;
    float pending[rowsPerThread][count] = {};

    // The next plane's loads are under way while this one is filtered. A band has at least two strips of threads.
    constexpr int loads = rowsPerThread + Radius;
    float coming[loads];
    int comingSlots[loads];
    int places[loads];
#pragma unroll
    for (int i = 0; i < loads; ++i) {
        const int row = threadIdx.y + i * blockDim.y;
        const int y = top + row - Radius;
        places[i] = row < haloRows && x < k.shape.x && y >= 0 && y < k.shape.y ? y * k.shape.x + x : -1;
    }
    const auto fetch = [&](int z) {
#pragma unroll
        for (int i = 0; i < loads; ++i) {
            if (places[i] < 0 || z >= k.shape.z) continue;
            coming[i] = __ldg(volume + z * plane + places[i]);
            comingSlots[i] = __ldg(k.slots.data + z * plane + places[i]);
        }
    };
    fetch(0);
    __syncthreads();

    for (int z = 0; z < k.shape.z + Radius; ++z) {
        float alongY[rowsPerThread] = {};
        int slots[rowsPerThread];
        float gains[rowsPerThread];
#pragma unroll
        for (int i = 0; i < rowsPerThread; ++i) {
            const int y = top + threadIdx.y * rowsPerThread + i;
            slots[i] = z < Radius || x >= k.shape.x || y >= k.shape.y
                           ? -1
                           : __ldg(k.slots.data + (z - Radius) * plane + y * k.shape.x + x);
        }
        if (z < k.shape.z) {
#pragma unroll
            for (int i = 0; i < loads; ++i) {
                if (places[i] >= 0)
                    raw[(threadIdx.y + i * blockDim.y) * rawPitch + x] = comingSlots[i] < 0 ? 0 : coming[i];
            }
            fetch(z + 1);
            __syncthreads();
            const math::Uniform<count> xTaps(allTaps[0]);
#pragma unroll 1
            for (int row = firstRow; row < haloRows; row += 4 * blockDim.y) {
                const math::Uniform<2 * lead + 4> window(raw + row * rawPitch + first - lead);
                Pack<4> sums{};
#pragma unroll
                for (int i = 0; i < 4 * count; ++i) sums[i % 4] += xTaps[i / 4] * window[lead - Radius + i / 4 + i % 4];
                sums.store(alongX + row * pitch + first);
            }
        }
#pragma unroll
        for (int i = 0; i < rowsPerThread; ++i) gains[i] = __ldg(k.gain.data + max(slots[i], 0));
        if (z < k.shape.z) {
            __syncthreads();
            const math::Uniform<count> yTaps(allTaps[1]);
#pragma unroll
            for (int row = 0; row < rowsPerThread + 2 * Radius; ++row) {
                const float value = alongX[(threadIdx.y * rowsPerThread + row) * pitch + x];
#pragma unroll
                for (int i = 0; i < rowsPerThread; ++i) {
                    if (row - i >= 0 && row - i < count) alongY[i] += yTaps[row - i] * value;
                }
            }
        }
        const math::Uniform<count> zTaps(allTaps[2]);
#pragma unroll
        for (int i = 0; i < rowsPerThread; ++i) {
#pragma unroll
            for (int j = 0; j < count; ++j)
                pending[i][j] = zTaps[j] * alongY[i] + (j + 1 < count ? pending[i][j + 1] : 0);
            if (slots[i] >= 0) out[slots[i]] = pending[i][0] * gains[i];
        }
    }
}

template <int Radius> void launchFused(Device& device, const Smooth& k) {
    const int pitch = static_cast<int>(roundUp(k.shape.x, 4));
    const int strips = fusedThreads / pitch;
    const int bands = static_cast<int>(divideUp(k.shape.y, strips * rowsPerThread));
    const int evenStrips = std::max(2, static_cast<int>(divideUp(k.shape.y, bands * rowsPerThread)));
    const int bandRows = evenStrips * rowsPerThread;
    const Index lead = roundUp(Radius, 4);
    const Index floats = (bandRows + 2 * Radius) * (2 * pitch + lead) + lead;
    device.launch(smoothFused<Radius>,
                  {dim3(bands, k.volumes.rows), dim3(pitch, evenStrips), floats * Index{sizeof(float)}}, k, bandRows,
                  pitch);
}

} // namespace

void run(Device& device, const Smooth& k) {
    const Index radius = std::max({k.taps[0].columns, k.taps[1].columns, k.taps[2].columns}) / 2;
    const bool fused =
        radius > 0 && radius <= 6 && !k.packed && k.shape.x <= widestFused && k.smoothed.data != k.volumes.data;
    const Index atOnce = fused ? 32768 : scansAtOnce(device, k.shape.voxels());
    for (Index first = 0; first < k.volumes.rows; first += atOnce) {
        Smooth part = k;
        part.volumes = k.volumes.slice(first, std::min(atOnce, k.volumes.rows - first));
        part.smoothed = k.smoothed.slice(first, part.volumes.rows);
        if (!fused) smoothInPasses(device, part);
        else if (radius <= 4) launchFused<4>(device, part);
        else if (radius <= 5) launchFused<5>(device, part);
        else launchFused<6>(device, part);
    }
}

} // namespace boldscope::cuda
