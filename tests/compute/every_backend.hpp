#pragma once

#include "compute/core/error.hpp"
#include "compute/glm/contrast.hpp"
#include "tests/reference/textbook.hpp"

#include <gtest/gtest.h>
#include <random>

namespace boldscope {

/// Runs a test on each instruction set and on the GPU. With BOLDSCOPE_REQUIRE_GPU set, a missing GPU is a failure.
class EveryBackend : public testing::TestWithParam<std::string> {
protected:
    void SetUp() override;
    Backend& backend() { return *backend_; }

    Matrix normal(Index rows, Index columns) {
        return Matrix::NullaryExpr(rows, columns, [&] { return static_cast<float>(gauss_(random_)); });
    }
    Buffer<float> put(const Matrix& values) { return uploadMatrix(*backend_, values); }
    Matrix get(const Buffer<float>& buffer);

private:
    std::shared_ptr<Backend> backend_;
    std::mt19937_64 random_{7};
    std::normal_distribution<double> gauss_;
};

inline Domain wholeMask(Shape shape, double voxelMm = 2) {
    return Domain::where({shape, Transform(Eigen::Scaling(voxelMm))}, [](int) { return true; });
}
inline reference::Size sizeOf(Shape shape) { return {shape.x, shape.y, shape.z}; }

/// Columns c0, c1, …, of which the first `tasks` are conditions; and a constant.
Design designOf(const Matrix& columns, int tasks);
/// Returns the weights of a contrast in a single run.
ContrastWeights weightsIn(const Design& design, const Contrast& contrast);
/// Returns the t contrast of one column.
inline Contrast columnNamed(const std::string& name) { return {name, false, {name}, Matrix::Ones(1, 1)}; }

} // namespace boldscope
