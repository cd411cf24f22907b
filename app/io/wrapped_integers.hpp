#pragma once

#include "app/io/nifti_header.hpp"

namespace boldscope {

/// Mends a run, in the host's memory, whose unsigned integers were saved as signed ones or the other way round. Its
/// brightest tissue is then the most negative value, or the ringing around 0 is the brightest. Returns how many values
/// were mended. Throws an InputError if unsigned values have overflowed, which cannot be undone.
Index unwrapIntegers(const NiftiHeader& header, Out scans);

} // namespace boldscope
