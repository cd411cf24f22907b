#include "compute/glm/groups.hpp"

#include "compute/core/parallel.hpp"

#include <Eigen/Cholesky>
#include <set>

namespace boldscope {
namespace {

constexpr std::size_t mostLevels = 3;
/// A group needs these degrees of freedom to be set apart by a column that is tested, and by one that is not.
constexpr double leastTestedDof = 0.5;
constexpr double leastOtherDof = 3;

/// Sets the rows that have `level` apart within each group, where both sides keep `leastDof`.
Grouping divided(const Grouping& groups, const Vector& column, double level, const Basis& basis, double leastDof) {
    const int count = countOf(groups);
    Grouping sides = groups;
    for (Index row = 0; row < column.size(); ++row) sides[row] += column[row] == level ? count : 0;
    Vector dof = dofOfGroups(basis, sides);
    dof.conservativeResizeLike(Vector::Zero(2 * Index{count}));
    for (Index row = 0; row < column.size(); ++row) {
        if (std::min(dof[groups[row]], dof[groups[row] + count]) < leastDof) sides[row] = groups[row];
    }
    return groupingOf(sides);
}

/// Works one voxel out at a time, in matrices that it allocates once.
class WaldTest {
public:
    /// Each group has what its sum of squares is multiplied by in the effects' covariance, and its degrees of freedom.
    WaldTest(const std::vector<Matrix>& shares, const Vector& dof)
        : shares_(shares), dof_(dof), covariance_(shares[0]), relative_(shares[0]), solved_(shares[0].rows()) {}

    struct Result {
        double variance = 0; ///< It is that of the first effect.
        double f = 0;
        double dof = 0;
    };

    Result of(const Vector& effect, const Vector& squares) {
        covariance_.setZero();
        for (Index group = 0; group < dof_.size(); ++group) covariance_ += squares[group] * shares_[group];
        if (factor_.compute(covariance_).info() != Eigen::Success) return {.dof = dof_.sum()};
        double uncertainty = 0;
        for (Index group = 0; group < dof_.size(); ++group) {
            relative_ = squares[group] * shares_[group];
            for (auto column : relative_.colwise()) factor_.solveInPlace(column);
            uncertainty +=
                (relative_.cwiseProduct(relative_.transpose()).sum() + std::pow(relative_.trace(), 2)) / dof_[group];
        }
        // The covariance is taken for a Wishart matrix with the same total variance, which gives Hotelling's F.
        const auto rows = static_cast<double>(effect.size());
        const double wishartDof = rows * (rows + 1) / uncertainty;
        const double dof = std::max(wishartDof - rows + 1, leastTestedDof);
        solved_ = factor_.solve(effect);
        return {.variance = covariance_(0, 0), .f = effect.dot(solved_) / rows * dof / (dof + rows - 1), .dof = dof};
    }

private:
    const std::vector<Matrix>& shares_;
    const Vector& dof_;
    Matrix covariance_;
    Matrix relative_;
    Vector solved_;
    Eigen::LLT<Matrix> factor_;
};

} // namespace

Matrix indicatorsOf(const Grouping& groups) {
    Matrix indicators = Matrix::Zero(std::ssize(groups), countOf(groups));
    for (Index row = 0; row < indicators.rows(); ++row) indicators(row, groups[row]) = 1;
    return indicators;
}

Grouping varianceGroupsOf(const Design& design, const Basis& basis, const Contrast& contrast) {
    Grouping groups(design.matrix.rows());
    for (const bool tested : {true, false}) {
        for (Index index = 0; index < design.matrix.cols(); ++index) {
            const Vector column = design.matrix.col(index);
            const std::set<double> levels(column.begin(), column.end());
            if (levels.size() > mostLevels || (std::ranges::count(contrast.columns, design.names[index]) > 0) != tested)
                continue;
            for (const double level : levels)
                groups = divided(groups, column, level, basis, tested ? leastTestedDof : leastOtherDof);
        }
    }
    return groups;
}

Vector dofOfGroups(const Basis& basis, const Grouping& groups) {
    return indicatorsOf(groups).transpose() * (1 - basis.q.rowwise().squaredNorm().array()).matrix();
}

StatMap unequalVarianceTest(Backend& backend, const RunFit& fit, const ContrastWeights& contrast,
                            const Grouping& groups, const std::string& name) {
    const Index voxels = fit.series.columns;
    const ContrastMaps pooled = evaluateContrast(backend, {fit}, contrast, /*inPercent=*/false);
    const auto groupSquares = backend.allocate(countOf(groups), voxels);
    backend.run(GroupSquares{.in = fit.residuals(), .groups = backend.upload(groups), .squares = groupSquares});
    const auto effects = backend.download(pooled.effect);
    const auto squares = backend.download(groupSquares);

    const Matrix regressors = fit.basis.q * contrast.runs[0].transpose();
    const Matrix indicators = indicatorsOf(groups);
    const Vector groupDof = dofOfGroups(fit.basis, groups);
    std::vector<Matrix> shares;
    for (Index group = 0; group < squares.rows; ++group)
        shares.emplace_back(regressors.transpose() * indicators.col(group).asDiagonal() * regressors / groupDof[group]);

    StatMap map{.name = name, .distribution = pooled.distribution, .statistic = std::vector<float>(voxels)};
    if (!contrast.isF) map.effect = map.variance = effects.readRow(0);
    std::vector<float> dof(voxels);
    parallelRanges(voxels, [&](Index begin, Index end) {
        WaldTest test(shares, groupDof);
        Vector effect(effects.rows);
        Vector own(squares.rows);
        for (Index voxel = begin; voxel < end; ++voxel) {
            for (Index row = 0; row < effects.rows; ++row) effect[row] = effects.row(row)[voxel];
            for (Index row = 0; row < squares.rows; ++row) own[row] = squares.row(row)[voxel];
            const WaldTest::Result result = test.of(effect, own);
            dof[voxel] = static_cast<float>(result.dof);
            map.statistic[voxel] =
                static_cast<float>(contrast.isF ? result.f : std::copysign(std::sqrt(result.f), effect[0]));
            if (!contrast.isF) map.variance[voxel] = static_cast<float>(result.variance);
        }
    });
    // Where chance makes a small group look quiet, t and its degrees of freedom are both too high. In the far tail that
    // a whole brain's threshold reaches, Welch's test then errs several times too often, which this limit prevents.
    const float typical = quantile(dof, 0.5);
    for (float& own : dof) own = std::min(own, typical);
    map.distribution.dof = typical;
    map.z = map.distribution.toZ(map.statistic, dof);
    return map;
}

} // namespace boldscope
