#pragma once

#include "compute/core/linear_algebra.hpp"

#include <random>

namespace boldscope {

/// Says what may be done to the rows of the data if there is no effect.
enum class Exchange { FlipSigns, Permute, Both };

/// Deals the shuffles of a permutation test, the unshuffled case aside. Where there are no more than were asked for, it
/// deals each once. They depend on the seed alone, not on the back end or on how many are taken at a time.
class Shuffles {
public:
    /// Rows of `design` that are equal are interchangeable. In a `symmetric` test, flipping every sign changes nothing.
    Shuffles(const Matrix& design, Exchange exchange, bool symmetric, Index wanted, std::uint64_t seed);

    /// Returns how many shuffles it deals in all.
    Index count() const { return count_; }
    /// Says whether those are all that exist.
    bool exhaustive() const { return exhaustive_; }

    /// Some shuffles, with a row for each.
    struct Batch {
        Buffer<int> order;
        Buffer<int> signs;
    };
    /// Deals the next shuffles, on the host.
    Batch next(Index most);

private:
    void deal(std::span<int> order, std::span<int> signs);

    Exchange exchange_;
    std::vector<int> labels_; ///< For each row, this is the first row that equals it.
    std::mt19937_64 random_;
    Index count_;
    Index dealt_ = 0;
    bool exhaustive_ = false;
};

} // namespace boldscope
