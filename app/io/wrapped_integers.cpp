#include "app/io/wrapped_integers.hpp"

#include "compute/core/error.hpp"
#include "compute/core/parallel.hpp"

#include <atomic>
#include <nifti1.h>

namespace boldscope {

namespace {

auto valuesOf(Out scans, Index scan) { return Eigen::ArrayXf::Map(scans.row(scan), scans.columns); }

/// Counts the values above `low`, up to and with `high`.
Index countWithin(Out scans, float low, float high) {
    std::atomic<Index> count = 0;
    parallelFor(scans.rows,
                [&](Index scan) { count += (valuesOf(scans, scan) > low && valuesOf(scans, scan) <= high).count(); });
    return count;
}

Index shiftWithin(Out scans, float low, float high, float shift) {
    const Index count = countWithin(scans, low, high);
    parallelFor(scans.rows, [&](Index scan) {
        auto values = valuesOf(scans, scan);
        values = (values > low && values <= high).select(values + shift, values);
    });
    return count;
}

// Values about 0 thin out towards the ends of their range, and wrapped ones crowd there or stay clear of 0. The very
// least value of a type often marks missing data, and is no evidence.
Index unwrapSigned(Out scans, float span) {
    const auto middle = valuesOf(scans, scans.rows / 2);
    const bool comesNearLimit = middle.minCoeff() < -span / 16 || middle.maxCoeff() > span * 3 / 8;
    if (!comesNearLimit || middle.minCoeff() < -span / 2 || middle.maxCoeff() >= span / 2) return 0;
    const Index far = countWithin(scans, -span / 2, -span / 4);
    const Index between = countWithin(scans, -span / 4, -span / 16);
    const Index near = countWithin(scans, -span / 16, -std::numeric_limits<float>::min());
    if (far <= between && far + between <= 50 * near) return 0;
    // Small negative values have wrapped too, unless they are too many for the tail and come from interpolation.
    return shiftWithin(scans, -span, near > between ? -span / 16 : -std::numeric_limits<float>::min(), span);
}

Index unwrapUnsigned(Out scans, float span) {
    if (valuesOf(scans, scans.rows / 2).maxCoeff() < span * 15 / 16) return 0;
    // The very greatest value is left out, since clipping piles values up there.
    const Index top = countWithin(scans, span * 15 / 16, span * (1 - 2e-5F));
    if (top > 100 * countWithin(scans, span / 2, span * 15 / 16))
        return shiftWithin(scans, span * 15 / 16, span, -span);
    const Index atLimit = countWithin(scans, span * 63 / 64, span * (1 - 2e-5F));
    if (atLimit > scans.rows * scans.columns / 1000 && 10 * atLimit > top)
        refuse("its values crowd the top of what 16 bits hold, so brighter ones have overflowed and wrapped around to "
               "dark; convert it again, to floating point");
    return 0;
}

} // namespace

Index unwrapIntegers(const NiftiHeader& header, Out scans) {
    if (header.intercept != 0 || header.slope < 0 || header.dataType == DT_UINT8) return 0;
    // Values may have wrapped at 16 bits before they were converted to a wider type.
    const auto span = static_cast<float>(std::ldexp(header.slope, header.valueBytes == 1 ? 8 : 16));
    return header.dataType == DT_UINT16 ? unwrapUnsigned(scans, span) : unwrapSigned(scans, span);
}

} // namespace boldscope
