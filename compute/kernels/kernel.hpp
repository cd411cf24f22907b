#pragma once

#include "compute/kernels/glm.hpp"
#include "compute/kernels/permutation.hpp"
#include "compute/kernels/registration.hpp"
#include "compute/kernels/series.hpp"
#include "compute/kernels/spatial.hpp"
#include "compute/kernels/warp.hpp"

#include <variant>

namespace boldscope {

template <class... Kernels> using OneOf = std::variant<const Kernels*...>;

/// A kernel is a struct of arguments with a `name`, the least `bytes()` it must move, and its main `result()`.
using Kernel =
    OneOf<FitOls, Residuals, LagProducts, GroupSquares, FitAr1, AddEffect, AddCovariance, AddAr1Covariance, Statistic,
          PickVoxels, Autocorrelation, VoxelMoments, ScanMoments, ShiftInTime, BoxcarBank, BestBoxcar, BoxcarScales,
          Smooth, Resample, Shrink, GatherWindows, NeighbourProducts, QuadratureFilter, PhaseGradient, AMatrix,
          ClassicAMatrix, SampleWarped, FilterLines, WindowProducts, CorrelationForce, AdvanceField, SignedPermutation,
          TileShuffles, ShuffledFit, LargestCluster, LargestTfce, StreamRead>;

} // namespace boldscope
