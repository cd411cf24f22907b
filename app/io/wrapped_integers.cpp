#include "app/io/wrapped_integers.hpp"

#include "compute/core/parallel.hpp"

#include <atomic>
#include <nifti1.h>

namespace boldscope {

Index unwrapIntegers(const NiftiHeader& header, Out scans) {
    const bool isSigned = header.dataType == DT_INT16 || header.dataType == DT_INT8;
    if ((!isSigned && header.dataType != DT_UINT16) || header.intercept != 0 || header.slope < 0) return 0;
    const auto span = static_cast<float>(std::ldexp(header.slope, 8 * header.valueBytes));
    const auto scanOf = [&](Index scan) { return Eigen::ArrayXf::Map(scans.row(scan), scans.columns); };
    // Values can only have wrapped if some come near the type's limit, which spares most runs the search.
    if (scanOf(scans.rows / 2).maxCoeff() < span / 4) return 0;

    // Wrapped values lie at the far end of the type's range, with hardly any between them and the rest. The very least
    // value of a signed type often marks missing data, and is left alone.
    const float low = isSigned ? -span / 2 : span * 15 / 16;
    const float high = isSigned ? -span / 4 : span;
    const float gapLow = isSigned ? high : span / 2;
    const float gapHigh = isSigned ? -span / 16 : low;
    std::atomic<Index> beyond = 0;
    std::atomic<Index> between = 0;
    parallelFor(scans.rows, [&](Index scan) {
        beyond += (scanOf(scan) > low && scanOf(scan) <= high).count();
        between += (scanOf(scan) > gapLow && scanOf(scan) <= gapHigh).count();
    });
    if (beyond <= (isSigned ? 1 : 100) * between) return 0;
    std::atomic<Index> mended = 0;
    parallelFor(scans.rows, [&](Index scan) {
        auto values = scanOf(scan);
        const auto wrapped = values >= low && values <= (isSigned ? gapHigh : high);
        mended += wrapped.count();
        values = wrapped.select(values + (isSigned ? span : -span), values);
    });
    return mended;
}

} // namespace boldscope
