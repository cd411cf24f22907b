#include "compute/inference/shuffles.hpp"

#include <numeric>

namespace boldscope {

Shuffles::Shuffles(const Matrix& design, Exchange exchange, bool symmetric, Index wanted, std::uint64_t seed,
                   const Grouping& blocks)
    : exchange_(exchange), blocks_(std::max(countOf(blocks), 1)), flipped_(design.rows()), random_(seed),
      count_(wanted - 1) {
    for (int row = 0; row < design.rows(); ++row) {
        blocks_[blocks.empty() ? 0 : blocks[row]].rows.push_back(row);
        flipped_[row] = blocks.empty() ? row : blocks[row];
    }
    double distinct = std::numeric_limits<double>::infinity();
    if (exchange == Exchange::FlipSigns) distinct = std::exp2(countOf(flipped_) - (symmetric ? 1 : 0));
    if (exchange == Exchange::Permute) {
        distinct = 1;
        std::vector<int> alike(design.rows());
        for (Block& block : blocks_) {
            for (const int row : block.rows) {
                const auto equalsIt = [&](int other) { return (design.row(other) - design.row(row)).norm() <= 1e-9; };
                block.labels.push_back(*std::ranges::find_if(block.rows, equalsIt));
                distinct *= static_cast<double>(block.labels.size()) / ++alike[block.labels.back()];
            }
        }
    }
    exhaustive_ = distinct < static_cast<double>(wanted) + 0.5;
    if (exhaustive_) count_ = std::llround(distinct) - 1;
}

void Shuffles::dealOrder(std::span<int> order) {
    std::iota(order.begin(), order.end(), 0);
    if (exchange_ == Exchange::FlipSigns) return;
    // The blocks count like the wheels of an odometer, which come back to their start only after all other states.
    bool carry = true;
    for (Block& block : blocks_) {
        const auto& rows = block.rows;
        if (exhaustive_) {
            carry = carry && !std::next_permutation(block.labels.begin(), block.labels.end());
            for (std::size_t i = 0; i < rows.size(); ++i) order[rows[i]] = block.labels[i];
            continue;
        }
        // std::shuffle may deal differently with each standard library.
        for (std::size_t i = rows.size() - 1; i > 0; --i) std::swap(order[rows[i]], order[rows[random_() % (i + 1)]]);
    }
}

void Shuffles::dealSigns(std::span<int> signs) {
    std::vector<std::uint64_t> bits(divideUp(countOf(flipped_), 64));
    if (exchange_ != Exchange::Permute) std::ranges::generate(bits, [&] { return exhaustive_ ? dealt_ : random_(); });
    std::ranges::transform(flipped_, signs.begin(),
                           [&](int place) { return (bits[place / 64] >> place % 64 & 1U) != 0 ? -1 : 1; });
}

Shuffles::Batch Shuffles::next(Index most) {
    const Index count = std::min(most, count_ - dealt_);
    Batch batch{hostBuffer<int>(count, std::ssize(flipped_)), hostBuffer<int>(count, std::ssize(flipped_))};
    for (Index row = 0; row < count; ++row) {
        ++dealt_;
        dealOrder(rowOf<int>(batch.order, row));
        dealSigns(rowOf<int>(batch.signs, row));
    }
    return batch;
}

} // namespace boldscope
