#pragma once

#include "compute/algorithms/linear_algebra.hpp"

#include <random>

namespace boldscope {

enum class Exchange { FlipSigns, Permute, Both };

/// Deals the shuffles of a permutation test, the unshuffled case aside. Where there are no more than were asked for, it
/// deals each once. They depend on the seed alone, not on the back end or on how many are taken at a time.
class Shuffles {
public:
    /// Rows of `design` that are equal are interchangeable. In a `symmetric` test, flipping every sign changes nothing.
    Shuffles(const Matrix& design, Exchange exchange, bool symmetric, Index wanted, std::uint64_t seed);

    /// How many it deals in all.
    Index count() const { return count_; }
    bool exhaustive() const { return exhaustive_; }

    struct Batch {
        Buffer<int> order;
        Buffer<int> signs;
    };
    Batch next(Index most);

private:
    void deal(std::span<int> order, std::span<int> signs);

    Exchange exchange_;
    std::vector<int> labels_; ///< for each row, the first row that equals it
    std::mt19937_64 random_;
    Index count_;
    Index dealt_ = 0;
    bool exhaustive_ = false;
};

} // namespace boldscope
