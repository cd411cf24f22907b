#include "compute/inference/transients.hpp"
#include "tests/compute/every_backend.hpp"

namespace boldscope {
namespace {

double boxcarSum(const Vector& signal, Index end, Index width) {
    return signal.segment(std::max<Index>(0, end - width + 1), std::min(width, end + 1)).sum();
}

TEST_P(EveryBackend, TheBoxcarBankHoldsOnLongRowsWithABaseline) {
    for (const auto [samples, widths] : {std::array{1, 32}, {37, 5}, {20011, 32}, {263, 70}}) {
        const Matrix signals = (1e4 + normal(2, samples).array()).cast<float>().cast<double>();
        const auto bank = backend().zeros(2, Index{samples} * widths);
        backend().run(BoxcarBank{put(signals), widths, bank});
        const Matrix found = get(bank);
        const Vector signal = signals.row(1);
        for (Index entry = 0; entry < found.cols(); ++entry) {
            const Index width = entry % widths + 1;
            ASSERT_NEAR(found(1, entry) / (boxcarSum(signal, entry / widths, width) / std::sqrt(width)), 1, 1e-6);
        }
    }
}

TEST_P(EveryBackend, TheBestBoxcarIsTheBanksLargest) {
    for (const auto [scans, widths] : {std::array{3, 2}, {101, 32}, {157, 45}}) {
        const Matrix series = normal(scans, 67);
        const Matrix scales = normal(widths, 67).cwiseAbs();
        const auto best = backend().allocate(3, 67);
        backend().run(BestBoxcar{put(series), put(scales), best});
        const Matrix found = get(best);
        for (Index voxel = 0; voxel < 67; ++voxel) {
            Eigen::Vector3d expected = Eigen::Vector3d::Zero();
            for (Index entry = 0; entry < Index{scans} * widths; ++entry) {
                const Index end = entry / widths;
                const double score =
                    boxcarSum(series.col(voxel), end, entry % widths + 1) * scales(entry % widths, voxel);
                if (std::abs(score) > std::abs(expected[2]))
                    expected << static_cast<double>(std::max<Index>(0, end - entry % widths)), static_cast<double>(end),
                        score;
            }
            ASSERT_LT((found.col(voxel) - expected).norm(), 1e-3) << widths;
        }
    }
}

TEST_P(EveryBackend, TransientsAreFoundAndColouredNoiseIsNot) {
    const Domain mask = wholeMask({17, 17, 13});
    Matrix series = normal(230, mask.size());
    for (Index scan = 1; scan < series.rows(); ++scan) series.row(scan) += 0.4 * series.row(scan - 1);
    series.block(100, 1000, 9, 1).array() -= 7;
    const Transients found =
        findTransients(backend(), put(series.rowwise() - series.colwise().mean()), noisePool(backend(), mask, 0), 32);
    EXPECT_NEAR(found.firstScan[1000], 100, 1);
    EXPECT_NEAR(found.scans[1000], 9, 1);
    EXPECT_LT(found.z[1000], -6);
    EXPECT_NEAR(static_cast<double>(std::ranges::count_if(found.p, [](float p) { return p < 0.05; })) /
                    static_cast<double>(mask.size()),
                0.05, 0.02);
}

} // namespace
} // namespace boldscope
