#pragma once

#include "compute/glm/groups.hpp"

#include <random>

namespace boldscope {

/// Says what may be done to the rows of the data if there is no effect.
enum class Exchange { FlipSigns, Permute, Both };

/// Deals the shuffles of a permutation test, the unshuffled case aside. Where there are no more than were asked for, it
/// deals each once. They depend on the seed alone, not on the back end or on how many are taken at a time.
class Shuffles {
public:
    /// Rows of `design` that are equal are interchangeable. In a `symmetric` test, flipping every sign changes nothing.
    /// If there are `blocks`, rows are permuted only within theirs, and a block's signs are flipped together.
    Shuffles(const Matrix& design, Exchange exchange, bool symmetric, Index wanted, std::uint64_t seed,
             const Grouping& blocks = {});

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
    /// Rows that may trade places.
    struct Block {
        std::vector<int> rows;
        std::vector<int> labels; ///< For each of them, this is the first that equals it.
    };
    void dealOrder(std::span<int> order);
    void dealSigns(std::span<int> signs);

    Exchange exchange_;
    std::vector<Block> blocks_;
    Grouping flipped_; ///< Rows with the same number get the same sign.
    std::mt19937_64 random_;
    Index count_;
    Index dealt_ = 0;
    bool exhaustive_ = false;
};

} // namespace boldscope
