#pragma once

#include "compute/core/backend.hpp"

#include <any>

namespace boldscope {

/// Work whose data is already on the back end.
struct Workload {
    std::function<std::any()> run; ///< returns its results
    Index bytes = 0;               ///< the least that it must move, where memory is its limit
};

struct BenchCase {
    std::string name;
    std::string description;
    std::function<Workload(Backend&)> prepare;
};

const std::vector<BenchCase>& benchCases();

/// Least squares to t, over series that are on the back end. Returns what makes the fit.
std::function<Buffer<float>(const Buffer<float>&)> leastSquaresJob(Backend& backend, Index scans);
/// The benchmark's signed permutation of groups of 24, over one row that is on the back end.
std::function<Buffer<double>(const Buffer<double>&)> signedPermutationJob(Backend& backend);

} // namespace boldscope
