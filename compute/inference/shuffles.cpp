#include "compute/inference/shuffles.hpp"

#include <numeric>

namespace boldscope {

Shuffles::Shuffles(const Matrix& design, Exchange exchange, bool symmetric, Index wanted, std::uint64_t seed)
    : exchange_(exchange), labels_(design.rows()), random_(seed), count_(wanted - 1) {
    double distinct = std::numeric_limits<double>::infinity();
    if (exchange == Exchange::FlipSigns) distinct = std::exp2(static_cast<double>(design.rows() - (symmetric ? 1 : 0)));
    if (exchange == Exchange::Permute) {
        distinct = 1;
        std::vector<int> alike(design.rows());
        for (int row = 0; row < design.rows(); ++row) {
            int& label = labels_[row];
            while ((design.row(label) - design.row(row)).norm() > 1e-9) ++label;
            distinct *= (row + 1.0) / ++alike[label];
        }
    }
    exhaustive_ = distinct < static_cast<double>(wanted) + 0.5;
    if (exhaustive_) count_ = std::llround(distinct) - 1;
}

void Shuffles::deal(std::span<int> order, std::span<int> signs) {
    ++dealt_;
    std::iota(order.begin(), order.end(), 0);
    if (exchange_ != Exchange::FlipSigns && exhaustive_) {
        std::ranges::next_permutation(labels_); // wraps around, and so comes back to the start only after all others
        std::ranges::copy(labels_, order.begin());
    } else if (exchange_ != Exchange::FlipSigns) {
        // std::shuffle may deal differently with each standard library.
        for (std::size_t i = order.size() - 1; i > 0; --i) std::swap(order[i], order[random_() % (i + 1)]);
    }
    std::uint64_t bits = 0;
    for (std::size_t i = 0; i < signs.size(); ++i, bits >>= 1) {
        if (i % 64 == 0 && exchange_ != Exchange::Permute) bits = exhaustive_ ? dealt_ : random_();
        signs[i] = (bits & 1U) != 0 ? -1 : 1;
    }
}

Shuffles::Batch Shuffles::next(Index most) {
    const Index count = std::min(most, count_ - dealt_);
    Batch batch{hostBuffer<int>(count, std::ssize(labels_)), hostBuffer<int>(count, std::ssize(labels_))};
    for (Index row = 0; row < count; ++row) deal(rowOf<int>(batch.order, row), rowOf<int>(batch.signs, row));
    return batch;
}

} // namespace boldscope
