#include "tests/compute/every_backend.hpp"

namespace boldscope {
namespace {

std::vector<std::string> backendNames() {
    auto names = instructionSets();
    names.emplace_back("cuda");
    return names;
}

} // namespace

void EveryBackend::SetUp() {
    try {
        backend_ = GetParam() == "cuda" ? makeCudaBackend() : makeCpuBackend(0, GetParam());
    } catch (const DeviceError& error) {
        ASSERT_EQ(std::getenv("BOLDSCOPE_REQUIRE_GPU"), nullptr) << error.what();
        GTEST_SKIP() << error.what();
    }
}

Matrix EveryBackend::get(const Buffer<float>& buffer) {
    const auto host = backend_->download(buffer);
    return Matrix::NullaryExpr(host.rows, host.columns, [&](Index row, Index column) { return host.row(row)[column]; });
}

Design designOf(const Matrix& columns, int tasks) {
    Design design(columns.rows());
    for (int i = 0; i < columns.cols(); ++i)
        design.add("c" + std::to_string(i), i < tasks ? Role::Task : Role::Confound, columns.col(i));
    addConstant(design);
    return design;
}

ContrastWeights weightsIn(const Design& design, const Contrast& contrast) {
    return weightsOf({design}, {basisOf(design)}, {contrast})[0];
}

INSTANTIATE_TEST_SUITE_P(On, EveryBackend, testing::ValuesIn(backendNames()), [](const auto& named) {
    std::string name = named.param;
    std::erase(name, '-');
    return name;
});

} // namespace boldscope
