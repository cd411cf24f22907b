#pragma once

#include "compute/math/autoregression.hpp"
#include "compute/math/boxcar.hpp"
#include "compute/math/contrast.hpp"
#include "compute/math/phase.hpp"
#include "compute/math/residuals.hpp"
#include "compute/math/series.hpp"
#include "compute/math/warp.hpp"

namespace boldscope::math {

template <class K>
concept VoxelKernel = requires(const K& kernel) { math::workOf(kernel); };

} // namespace boldscope::math
