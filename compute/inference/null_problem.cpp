#include "compute/inference/null_problem.hpp"

#include <Eigen/Eigenvalues>

namespace boldscope {
namespace {

constexpr double negligible = 1e-9;

Distribution shuffledDistribution(bool isF, double dof, Index tested) {
    return {.kind = isF ? StatisticKind::F : StatisticKind::T, .dof = dof, .effectDof = static_cast<double>(tested)};
}

// With a variance for each group, the statistic's denominator is a weighted sum of squared residuals, yᵀMKMy, in which
// K is diagonal: Welch's for t, and for F that of Brunner, Dette and Munk (1997, J Am Stat Assoc 92:1494). Together
// with the squared effects it differs from yᵀKy by a form of low rank, whose eigenvectors are the columns to shuffle.
void studentise(NullProblem& problem, const Basis& basis, const Matrix& tested, const Grouping& groups) {
    const Matrix indicators = indicatorsOf(groups);
    const Vector groupDof = dofOfGroups(basis, groups);
    const Vector shares = indicators.transpose() * tested.rowwise().squaredNorm() / tested.cols();
    problem.distribution.dof = 1 / shares.cwiseAbs2().cwiseQuotient(groupDof).sum();
    const Vector weights = problem.distribution.dof * indicators * shares.cwiseQuotient(groupDof);

    const Matrix& q = basis.q;
    const Matrix span = sideBySide(q, extendBasis(q, weights.asDiagonal() * q));
    const Matrix unfitted = span - q * Matrix(q.transpose() * span);
    const Matrix effects = tested.transpose() * span;
    const Matrix form = Matrix(span.transpose() * weights.asDiagonal() * span) -
                        Matrix(unfitted.transpose() * weights.asDiagonal() * unfitted) -
                        Matrix(effects.transpose() * effects);
    const Eigen::SelfAdjointEigenSolver<Matrix> solver(form);
    const Matrix scaled = span * solver.eigenvectors() * solver.eigenvalues().cwiseAbs().cwiseSqrt().asDiagonal();
    ShuffledColumns& columns = problem.columns;
    columns.nuisance = static_cast<int>((solver.eigenvalues().array() > negligible).count());
    columns.surplus = static_cast<int>((solver.eigenvalues().array() < -negligible).count());
    columns.weighted = !weights.isOnes(negligible);
    problem.design =
        sideBySide(tested, sideBySide(scaled.rightCols(columns.nuisance), scaled.leftCols(columns.surplus)));
    if (columns.weighted) problem.design = sideBySide(problem.design, weights);
    problem.observesItself = true;
}

} // namespace

SubjectStructure structureOf(const Design& design, const Basis& basis, const Contrast& contrast, const Grouping& blocks,
                             bool equalVariances) {
    SubjectStructure structure;
    if (!equalVariances) structure.varianceGroups = varianceGroupsOf(design, basis, contrast);
    if (countOf(blocks) < 2) return structure;
    std::vector<int> named;
    for (const std::string& name : contrast.columns) named.push_back(design.find(name));
    const Matrix regressors = design.matrix(Eigen::all, named) * contrast.rows.transpose();
    const Matrix indicators = indicatorsOf(blocks);
    const bool variesWithin = extendBasis(indicators.colwise().normalized(), regressors).cols() > 0;
    if (!variesWithin && extendBasis(basis.q, indicators).cols() == 0) return structure;
    structure.blocks = blocks;
    const Matrix tested = orthonormal(basis.q * weightsOf({design}, {basis}, {contrast})[0].runs[0].transpose());
    structure.permutesWithinBlocks = variesWithin && Basis{extendBasis(tested, basis.q)}.spansConstant();
    return structure;
}

NullProblem groupNull(Backend& backend, const RunFit& fit, const ContrastWeights& contrast,
                      const SubjectStructure& structure) {
    const Matrix& q = fit.basis.q;
    const Matrix tested = orthonormal(q * contrast.runs[0].transpose());
    const Basis nuisance{extendBasis(tested, q)};
    const RunFit reduced = Fitter(backend, nuisance).fit(fit.series);
    const bool unequal = structure.hasUnequalVariances();
    // A permutation would hand a noisy group's place to a quiet subject, which a flip does not.
    const bool permutes =
        structure.blocks.empty() ? nuisance.spansConstant() && !unequal : structure.permutesWithinBlocks;
    NullProblem problem{.residuals = backend.allocate(fit.series.rows, fit.series.columns),
                        .columns = {.tested = static_cast<int>(tested.cols())},
                        .exchange = permutes ? Exchange::Permute : Exchange::FlipSigns,
                        .blocks = structure.blocks,
                        .distribution = shuffledDistribution(contrast.isF, fit.basis.dof(), tested.cols()),
                        .heightIsZ = contrast.isF};
    backend.run(Residuals{.in = reduced.residuals(), .length = 1, .residuals = problem.residuals});
    if (unequal) {
        studentise(problem, fit.basis, tested, structure.varianceGroups);
        return problem;
    }
    // No permutation gives these residuals a mean, so the constant need not be multiplied with them.
    const Matrix others = permutes ? extendBasis(orthonormal(Vector::Ones(q.rows())), nuisance.q) : nuisance.q;
    problem.design = sideBySide(tested, others);
    problem.columns.nuisance = static_cast<int>(others.cols());
    return problem;
}

NullProblem firstLevelNull(Backend& backend, const ContrastNoise& noise, bool isF) {
    scaleToUnitLength(backend, noise.residuals);
    const Matrix design = orthonormal(noise.regressors);
    return {.residuals = noise.residuals,
            .design = design,
            .columns = {.tested = static_cast<int>(design.cols())},
            .exchange = Exchange::Both,
            .distribution =
                shuffledDistribution(isF, static_cast<double>(design.rows() - design.cols()), design.cols()),
            .heightIsZ = true};
}

} // namespace boldscope
