#pragma once

#include "compute/core/buffer.hpp"
#include "compute/core/timing.hpp"
#include "compute/kernels/kernel.hpp"

#include <functional>
#include <map>
#include <stop_token>

namespace boldscope {

/// What a caller wants to know of the work done on its behalf, and its means to stop it.
struct RunContext {
    std::stop_token stop;
    std::function<void(double fraction)> progress;
    std::string step; ///< The timings are filed under this name.
    bool timed = false;
    Stopwatch began; ///< what timings count from
    /// When set, receives some of each kernel's first output, for comparing back ends.
    std::map<std::string, std::vector<double>>* samples = nullptr;
};

/// A point in a back end's queue of work.
class Stamp {
public:
    virtual ~Stamp() = default;
    /// Waits until the work before this stamp is done.
    virtual double microsecondsSince(const Stamp& earlier) const = 0;
};

/// Memory and kernels of one processor. Everything passes through here, so it is all timed and can be cancelled.
/// One thread drives a back end at a time.
class Backend {
public:
    virtual ~Backend() = default;

    /// "cpu" or "cuda".
    virtual std::string kind() const = 0;
    virtual std::string description() const = 0;
    /// How many items of this size make a batch of work: on a CPU the caches' worth, but one for each thread.
    virtual Index batchOf(Index itemBytes) const = 0;
    virtual std::unique_ptr<Stamp> stamp() = 0;
    virtual void finish() {}
    virtual std::vector<Launch> launches() const { return {}; }
    bool onHost() const { return kind() == "cpu"; }

    /// The content is unspecified.
    template <class T = float> Buffer<T> allocate(Index rows, Index columns) {
        return {reserve(Buffer<T>::bytesFor(rows, columns), false), rows, columns};
    }
    template <class T = float> Buffer<T> zeros(Index rows, Index columns) {
        return {reserve(Buffer<T>::bytesFor(rows, columns), true), rows, columns};
    }

    /// The CPU shares the buffer instead of copying it.
    template <class T> Buffer<T> upload(const Buffer<T>& host) {
        if (onHost()) return host;
        auto there = allocate<T>(host.rows, host.columns);
        measure("upload", Activity::Transfer, host.bytes(), [&] { copyIn(transferOf<T>(host, there, rowPadding)); });
        return there;
    }
    template <class T> Buffer<T> upload(const std::vector<T>& values) { return upload(hostRow(values)); }
    template <class T> Buffer<T> download(const Buffer<T>& buffer) {
        if (onHost()) return buffer;
        auto host = hostBuffer<T>(buffer.rows, buffer.columns);
        downloadInto<T>(buffer, host);
        return host;
    }
    template <class T> std::vector<T> downloadRow(const Buffer<T>& buffer, Index row = 0) {
        if (onHost()) return buffer.readRow(row);
        std::vector<T> values(buffer.columns);
        downloadInto<T>(buffer.slice(row, 1), {values.data(), 1, buffer.columns, buffer.columns});
        return values;
    }
    void copyRows(In from, Out to) { copy(transferOf<float>(from, to, rowPadding)); }

    template <class K> void run(const K& kernel) {
        if constexpr (requires { kernel.assertValid(); }) kernel.assertValid();
        measure(K::name, Activity::Kernel, kernel.bytes(), [&] { execute(&kernel); });
        if (context_.samples != nullptr && !context_.samples->contains(K::name)) {
            (*context_.samples)[K::name] = sampleOf(kernel.result());
        }
    }

    /// Starts a new record of timings, under a new context.
    void begin(RunContext context);
    void reportProgress(double fraction) const;
    void throwIfStopped() const;

    std::vector<Timing> timings();

protected:
    virtual std::shared_ptr<Memory> reserve(Index bytes, bool zeroed) = 0;
    virtual void copy(const Transfer& transfer) = 0;
    /// From the host.
    virtual void copyIn(const Transfer& transfer) { copy(transfer); }
    virtual void execute(Kernel kernel) = 0;

private:
    struct Entry {
        Timing timing;
        std::unique_ptr<Stamp> start;
        std::unique_ptr<Stamp> end;
    };

    template <class T> static Transfer transferOf(View<const T> from, View<T> to, Index padding) {
        constexpr Index size = sizeof(T);
        return {to.data,  to.stride * size, from.data, from.stride * size, roundUp(from.columns, padding) * size,
                from.rows};
    }
    template <class T> void downloadInto(View<T> from, View<T> host) {
        measure("download", Activity::Transfer, from.bytes(), [&] { copy(transferOf<T>(from, host, 1)); });
        finish();
    }
    template <class T> std::vector<double> sampleOf(View<T> output) {
        constexpr Index most = 1 << 18;
        const View<T> last{output.row(output.rows - 1), 1, std::min(output.columns, most), output.stride};
        const auto host = hostBuffer<T>(1, last.columns);
        copy(transferOf<T>(last, host, 1));
        finish();
        return {host.data, host.data + host.columns};
    }
    void measure(const char* name, Activity activity, Index bytes, const std::function<void()>& work);

    RunContext context_;
    std::vector<Entry> entries_;
};

/// The instruction sets that this processor runs, plainest first.
std::vector<std::string> instructionSets();
/// With 0 threads it uses all, and with no instruction set the best.
std::shared_ptr<Backend> makeCpuBackend(int threads = 0, const std::string& instructionSet = {});
/// Throws a DeviceError that says why, where there is no usable GPU.
std::shared_ptr<Backend> makeCudaBackend();

} // namespace boldscope
