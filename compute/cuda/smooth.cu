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
        const auto taps = device.temporary(1, k.taps[axis].columns);
        check(cudaMemcpyAsync(taps.data, k.taps[axis].data, taps.bytes(), cudaMemcpyHostToDevice, device.stream()));
        convolve(device, spare[current], nullptr, spare[1 - current], k.shape, axis, taps, Edge::Zero);
        current = 1 - current;
    }
    device.launch(packScaled, {dim3(blocksFor(k.voxels.columns + rowPadding, copyThreads), scans), copyThreads}, k,
                  In(spare[current]));
}

/// The fused kernel cuts each plane into strips of `Rows` rows, and lays them end to end with a gap of `Radius` between
/// them. A thread has one place on that line, which is a short column of voxels, and takes it through all planes.
template <int Radius, int Rows> struct Strips {
    static constexpr int count = 2 * Radius + 1;
    static constexpr int loads = Rows + 2 * Radius;
    static_assert(loads <= 32 && Rows % 2 == 0);

    /// What a warp's places need to know at one step along z. All scans share it, so it stays in the cache.
    struct Entry {
        int4 outputs[Rows / 2][warp]; ///< slot and gain, twice, in the plane that the step completes
        unsigned inMask[warp];        ///< a bit for each row that the column reads, `lookAhead` planes on
    };
    static constexpr int lookAhead = 2;

    Shape shape;
    Entry* table;
    float taps[3][count];

    __host__ __device__ int places() const { return divideUp(shape.y, Rows) * (shape.x + Radius) + Radius; }
    __host__ __device__ int entriesPerPlane() const { return divideUp(places(), warp); }
    __device__ int xOf(int place) const { return place % (shape.x + Radius) - Radius; }
    __device__ int yOf(int place) const { return place / (shape.x + Radius) * Rows; }
};

template <int Radius, int Rows>
__global__ void fillStrips(const __grid_constant__ Smooth k, Strips<Radius, Rows> strips) {
    const int place = static_cast<int>(globalThread());
    if (place >= strips.places()) return;
    const int step = static_cast<int>(blockIdx.y) - strips.lookAhead;
    const auto slotIn = [&](int z, int row) {
        const int x = strips.xOf(place);
        const int y = strips.yOf(place) + row;
        return x < 0 || y < 0 || y >= k.shape.y || z < 0 || z >= k.shape.z ? -1 : k.slots.data[k.shape.at(x, y, z)];
    };
    const auto slotAt = [&](int row) { return slotIn(step - Radius, row); };
    const auto gainAt = [&](int row) { return __float_as_int(k.gain.data[max(slotAt(row), 0)]); };
    auto& entry = strips.table[blockIdx.y * strips.entriesPerPlane() + place / warp];
    unsigned inMask = 0;
#pragma unroll
    for (int i = 0; i < strips.loads; ++i) inMask |= slotIn(step + strips.lookAhead, i - Radius) >= 0 ? 1U << i : 0;
    entry.inMask[place % warp] = inMask;
#pragma unroll
    for (int i = 0; i < Rows; i += 2)
        entry.outputs[i / 2][place % warp] = {slotAt(i), gainAt(i), slotAt(i + 1), gainAt(i + 1)};
}

/// Few enough for 168 registers each.
constexpr int fusedThreadsPerMultiprocessor = 384;

/// Makes the compiler keep an address in registers, which it would otherwise work out anew from its parts at each use.
template <class T> __device__ T* kept(T* address) {
    asm volatile("" : "+l"(address));
    return address;
}

/// Reads and writes each voxel once. Per plane, a thread filters its column along y as it comes from memory, along x
/// through shared memory, and along z by adding it to the planes that are pending in its registers. `Radius` threads at
/// each end of a block only serve their neighbours.
template <int Radius, int Rows, int Width>
__global__ void __launch_bounds__(Width, fusedThreadsPerMultiprocessor / Width)
    smoothFused(In volumes, Out smoothed, const __grid_constant__ Strips<Radius, Rows> strips) {
    constexpr int count = strips.count;
    constexpr int packed = Rows % 4 == 0 ? 4 : 2;
    __shared__ Pack<packed> lines[2][Rows / packed][Width + 2 * Radius];
    const Shape shape = strips.shape;
    const int place = min(blockIdx.x * (Width - 2 * Radius) + threadIdx.x, strips.places() - 1);
    const bool writes = threadIdx.x >= Radius && threadIdx.x < Width - Radius;
    const float* column = volumes.row(blockIdx.y) + shape.at(strips.xOf(place), strips.yOf(place) - Radius, 0);
    float* out = kept(smoothed.row(blockIdx.y));
    if (blockIdx.x == 0 && smoothed.columns + threadIdx.x < roundUp(smoothed.columns, rowPadding))
        out[smoothed.columns + threadIdx.x] = 0;
    const auto* entry = strips.table + place / warp;
    const unsigned* nextInMask = entry->inMask + place % warp;
    const int4* nextOutputs = entry[strips.lookAhead * strips.entriesPerPlane()].outputs[0] + place % warp;
    const int entryWords = strips.entriesPerPlane() * (sizeof *entry / sizeof(unsigned));
    const auto takeMask = [&] {
        const unsigned inMask = __ldg(nextInMask);
        nextInMask += entryWords;
        return inMask;
    };

    float coming[strips.loads];
    const auto fetch = [&](unsigned inMask) {
#pragma unroll
        for (int i = 0; i < strips.loads; ++i, column = kept(column + shape.x))
            coming[i] = (inMask >> i & 1) != 0 ? __ldg(column) : 0;
        column += shape.x * (shape.y - strips.loads);
    };
    fetch(takeMask());
    unsigned nextMask = takeMask();
    float pending[Rows][count - 1] = {};
#pragma unroll 1
    for (int z = 0; z < shape.z + Radius; ++z) {
        auto& line = lines[z & 1];
#pragma unroll
        for (int first = 0; first < Rows; first += packed) {
            Pack<packed> alongY{};
#pragma unroll
            for (int i = 0; i < packed * count; ++i)
                alongY[i % packed] += strips.taps[1][i / packed] * coming[first + i % packed + i / packed];
            line[first / packed][threadIdx.x + Radius] = alongY;
        }
        fetch(nextMask);
        nextMask = takeMask();
        int4 outputs[Rows / 2];
#pragma unroll
        for (int i = 0; i < Rows / 2; ++i) outputs[i] = __ldg(nextOutputs + i * warp);
        nextOutputs += entryWords / 4;
        __syncthreads();

#pragma unroll
        for (int first = 0; first < Rows; first += packed) {
            Pack<packed> alongX{};
#pragma unroll
            for (int tap = 0; tap < count; ++tap) {
                const Pack<packed> neighbour = line[first / packed][threadIdx.x + tap];
#pragma unroll
                for (int i = 0; i < packed; ++i) alongX[i] += strips.taps[0][tap] * neighbour[i];
            }
#pragma unroll
            for (int row = first; row < first + packed; ++row) {
                const float value = alongX[row - first];
                const float done = strips.taps[2][0] * value + pending[row][0];
#pragma unroll
                for (int j = 1; j < count; ++j)
                    pending[row][j - 1] = strips.taps[2][j] * value + (j + 1 < count ? pending[row][j] : -0.F);
                const int4 two = outputs[row / 2];
                const int slot = row % 2 == 0 ? two.x : two.z;
                const float scaled = done * __int_as_float(row % 2 == 0 ? two.y : two.w);
                if (float* to = kept(out + slot); writes && slot >= 0) __stcs(to, scaled);
            }
        }
    }
}

template <int Radius, int Rows, int Width> void launchFused(Device& device, const Smooth& k) {
    using Layout = Strips<Radius, Rows>;
    Layout strips{k.shape};
    for (int axis = 0; axis < 3; ++axis)
        std::ranges::copy(rowOf(k.taps[axis]), strips.taps[axis] + Radius - k.taps[axis].columns / 2);
    const int steps = Layout::lookAhead + k.shape.z + Radius;
    const Index entries = Index{strips.entriesPerPlane()} * steps;
    strips.table = reinterpret_cast<Layout::Entry*>(
        device.workspace(entries, sizeof(typename Layout::Entry) / sizeof(float)).data);
    device.launch(fillStrips<Radius, Rows>, {dim3(blocksFor(strips.places(), copyThreads), steps), copyThreads}, k,
                  strips);
    const dim3 blocks(blocksFor(strips.places() - 2 * Radius, Width - 2 * Radius), k.volumes.rows);
    device.launch(smoothFused<Radius, Rows, Width>, {blocks, Width}, k.volumes, k.smoothed, strips);
}

} // namespace

void run(Device& device, const Smooth& k) {
    const Index radius = std::max({k.taps[0].columns, k.taps[1].columns, k.taps[2].columns}) / 2;
    const bool fused = radius > 0 && radius <= 12 && !k.packed && k.smoothed.data != k.volumes.data;
    const Index atOnce = fused ? 32768 : scansAtOnce(device, k.shape.voxels());
    for (Index first = 0; first < k.volumes.rows; first += atOnce) {
        Smooth part = k;
        part.volumes = k.volumes.slice(first, std::min(atOnce, k.volumes.rows - first));
        part.smoothed = k.smoothed.slice(first, part.volumes.rows);
        if (!fused) smoothInPasses(device, part);
        else if (radius <= 3) launchFused<3, 8, 128>(device, part);
        else if (radius <= 5) launchFused<5, 8, 128>(device, part);
        else if (radius <= 8) launchFused<8, 4, 192>(device, part);
        else launchFused<12, 2, 192>(device, part);
    }
}

} // namespace boldscope::cuda
