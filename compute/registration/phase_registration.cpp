#include "compute/registration/phase_registration.hpp"

#include "compute/core/parallel.hpp"

#include <Eigen/Cholesky>
#include <numbers>
#include <numeric>

namespace boldscope {
namespace {

constexpr double radiansPerVoxel = 1.1;
constexpr double envelopeSigma = 1.4;
constexpr double headRadiusMm = 50;

QuadratureTaps gabor(int radius) {
    const auto envelope = [](int i) { return std::exp(-0.5 * i * i / (envelopeSigma * envelopeSigma)); };
    double area = 0;
    double mean = 0;
    for (int i = -radius; i <= radius; ++i) {
        area += envelope(i);
        mean += envelope(i) * std::cos(radiansPerVoxel * i);
    }
    // Equal gain of both parts at the centre frequency makes phase advance evenly, however short the filter is.
    const auto even = [&](int i) { return envelope(i) * (std::cos(radiansPerVoxel * i) - mean / area); };
    const auto odd = [&](int i) { return envelope(i) * std::sin(radiansPerVoxel * i); };
    double evenGain = 0;
    double oddGain = 0;
    for (int i = -radius; i <= radius; ++i) {
        evenGain += even(i) * std::cos(radiansPerVoxel * i);
        oddGain += odd(i) * std::sin(radiansPerVoxel * i);
    }
    QuadratureTaps taps{};
    for (int i = 0; i <= radius; ++i) {
        taps.even[i] = static_cast<float>(even(i) / evenGain);
        taps.odd[i] = static_cast<float>(odd(i) / oddGain);
    }
    return taps;
}

} // namespace

QuadratureFilters quadratureFilters(Shape shape) {
    QuadratureFilters filters{};
    for (int axis = 0; axis < 3; ++axis)
        filters.along[axis] = gabor(std::clamp((shape[axis] - 2) / 4, 1, quadratureRadius));
    return filters;
}

NormalEquations::NormalEquations(const double* sums) {
    const double* linear = sums + Index{AMatrix::quadraticTerms} * quadraticMonomials;
    for (int row = 0; row < 12; ++row) {
        for (int column = 0; column < 12; ++column) {
            const int low = std::min(row % 4, column % 4);
            const int monomial = low * (7 - low) / 2 + std::max(row % 4, column % 4);
            a(row, column) =
                sums[(triangle(std::max(row, column) / 4) + std::min(row, column) / 4) * quadraticMonomials + monomial];
        }
        h[row] = linear[row];
    }
    agreement = linear[12] > 0 ? linear[13] / linear[12] : 0;
}

PhaseTarget::PhaseTarget(Backend& backend, Geometry grid, const Buffer<float>& sampled, const Buffer<float>& weight)
    : backend_(backend), geometry_(std::move(grid)), filters_(quadratureFilters(geometry_.shape)),
      responses_(withSpareRows(backend, 6, sampled.columns)), gradients_(withSpareRows(backend, 9, sampled.columns)) {
    assert(sampled.hasSpareRows());
    backend.run(QuadratureFilter{
        .volume = sampled, .shape = geometry_.shape, .filters = filters_, .weight = weight, .responses = responses_});
    backend.run(PhaseGradient{.responses = responses_, .shape = geometry_.shape, .gradients = gradients_});
}

double PhaseTarget::step(const NormalEquations& equations, bool affine, Transform& transform) const {
    using Square = Eigen::Matrix<double, 12, 12>;
    // Parameters are in millimetres at the head's radius: three shifts, three turns, then three stretches and shears.
    const auto generator = [](int parameter) {
        Eigen::Matrix3d change = Eigen::Matrix3d::Zero();
        const int axis = parameter % 3;
        if (parameter / 3 == 2) change(axis, axis) = 1;
        if (parameter / 3 % 2 == 1) {
            change((axis + 2) % 3, (axis + 1) % 3) = 1;
            change((axis + 1) % 3, (axis + 2) % 3) = parameter < 6 ? -1 : 1;
        }
        return Eigen::Matrix3d(change / headRadiusMm);
    };
    const Eigen::Matrix3d toWorld = geometry_.toWorld.linear();
    const Eigen::Matrix3d toVoxels = toWorld.inverse();
    const int count = affine ? 12 : 6;
    Square jacobian = Square::Zero();
    for (int parameter = 0; parameter < count; ++parameter) {
        Eigen::Map<Eigen::Matrix<double, 3, 4, Eigen::RowMajor>> field(jacobian.col(parameter).data());
        if (parameter < 3) field.col(0) = toVoxels.col(parameter);
        else field.rightCols<3>() = toVoxels * generator(parameter) * toWorld;
    }
    Square normal = jacobian.transpose().lazyProduct(Square(equations.a.lazyProduct(jacobian)));
    // A direction that the image says nothing about stays where it is.
    normal.diagonal().array() += 1e-7 * normal.trace() + 1e-30;
    const Eigen::Matrix<double, 12, 1> solution = normal.llt().solve(jacobian.transpose() * equations.h);
    if (!solution.allFinite()) return std::numeric_limits<double>::infinity();

    const Point turn = solution.segment<3>(3) / headRadiusMm;
    Eigen::Matrix3d strain = Eigen::Matrix3d::Identity();
    for (int parameter = 6; parameter < count; ++parameter) strain += solution[parameter] * generator(parameter);
    Transform change = Transform::Identity();
    change.linear() = Eigen::AngleAxisd(turn.norm(), turn.normalized()).toRotationMatrix() * strain;
    change.translation() = geometry_.centre() + solution.head<3>() - change.linear() * geometry_.centre();
    transform = transform * change;
    return solution.norm();
}

void PhaseTarget::refine(const Volumes& moving, const std::vector<int>& scans, std::vector<Alignment>& alignments,
                         const PhaseOptions& options) const {
    const Index batch = backend_.batchOf(geometry_.shape.voxels() * Index{sizeof(float)});
    for (Index first = 0; first < std::ssize(scans); first += batch) {
        std::vector<int> active(std::min(batch, std::ssize(scans) - first));
        std::iota(active.begin(), active.end(), first);
        for (int iteration = 0; iteration < options.mostIterations && !active.empty(); ++iteration) {
            std::vector<int> rows;
            std::vector<Transform> transforms;
            for (const int index : active) {
                rows.push_back(scans[index]);
                transforms.push_back(alignments[index].transform);
            }
            const auto sums = backend_.allocate<double>(std::ssize(active), sumCount<AMatrix>);
            const auto sampled = Resampler::forFilters(backend_, moving, rows, transforms, geometry_);
            assert(sampled.hasSpareRows());
            backend_.run(AMatrix{.moving = sampled,
                                 .shape = geometry_.shape,
                                 .filters = filters_,
                                 .responses = responses_,
                                 .gradients = gradients_,
                                 .ignorePolarity = options.ignorePolarity,
                                 .sums = sums});
            const auto onHost = backend_.download(sums);
            parallelFor(onHost.rows, [&](Index i) {
                Alignment& alignment = alignments[active[i]];
                const NormalEquations equations(onHost.row(i));
                alignment.agreement = equations.agreement;
                alignment.converged = step(equations, options.affine, alignment.transform) < options.toleranceMm;
            });
            std::erase_if(active, [&](int index) { return alignments[index].converged; });
        }
        backend_.reportProgress(static_cast<double>(first) / static_cast<double>(scans.size()));
    }
}

} // namespace boldscope
