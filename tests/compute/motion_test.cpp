#include "compute/core/parallel.hpp"
#include "compute/preprocess/survey.hpp"
#include "compute/registration/motion.hpp"
#include "compute/registration/starts.hpp"
#include "tests/compute/every_backend.hpp"

#include <complex>

namespace boldscope {
namespace {

/// A head given by a formula, so that motion is planted with no interpolator at all.
double phantom(const Point& at) {
    const double texture = std::sin(0.31 * at.x() + 2 * std::sin(0.11 * at.y())) +
                           std::sin(0.27 * at.y() + 2 * std::cos(0.13 * at.z())) +
                           std::cos(0.23 * at.z() + 2 * std::sin(0.09 * at.x() + 1)) +
                           2 * std::sin(0.07 * at.x() + 0.1 * at.y() - 0.08 * at.z());
    return (1000 + 90 * texture) / (1 + std::exp(22 * (at.cwiseQuotient(Point(48, 56, 42)).norm() - 1)));
}

Geometry centredGrid(Shape shape, const Point& voxelMm, double tiltDegrees = 0) {
    Geometry grid{shape};
    grid.toWorld = rigidTransform(Point::Zero(), {tiltDegrees, 0, 0}, Point::Zero()) * Eigen::Scaling(voxelMm) *
                   Eigen::Translation3d(-grid.centre());
    return grid;
}

Matrix scansOf(const Geometry& grid, const std::vector<Transform>& motion) {
    Matrix scans(motion.size(), grid.shape.voxels());
    for (Index scan = 0; scan < scans.rows(); ++scan) {
        const Transform back = motion[scan].inverse();
        parallelFor(scans.cols(), [&](Index voxel) { scans(scan, voxel) = phantom(back * grid.worldOf(voxel)); });
    }
    return scans;
}

double errorMm(const Transform& found, const Transform& truth) {
    double sum = 0;
    for (int i = 0; i < 6; ++i)
        sum +=
            ((found.matrix() - truth.matrix()) * Point((i < 3 ? 35 : -35) * Point::Unit(i % 3)).homogeneous()).norm();
    return sum / 6;
}

TEST_P(EveryBackend, PlantedMotionIsRecovered) {
    struct Case {
        const char* name;
        Geometry grid;
        double reach;
        double limitMm;
    };
    const Geometry plain = centredGrid({47, 53, 41}, {3, 3, 3});
    for (const Case& one : {Case{"plain", plain, 2, 0.01}, Case{"tiny", plain, 0.02, 0.002},
                            Case{"large", plain, 7, 0.015}, Case{"slab", centredGrid({47, 53, 11}, {3, 3, 3}), 1, 0.03},
                            Case{"oblique", centredGrid({53, 59, 29}, {-2.5, 2.5, 4}, 20), 2, 0.02}}) {
        std::vector<Transform> motion{Transform::Identity()};
        for (int scan = 1; scan < 3; ++scan)
            motion.push_back(rigidTransform(one.reach * Point(normal(3, 1)).normalized(),
                                            one.reach * Point(normal(3, 1)).normalized(), Point::Zero()));
        const Volumes run{one.grid, put(scansOf(one.grid, motion) + normal(3, one.grid.shape.voxels()))};
        const auto found = MotionEstimator(backend(), {run.geometry, run.scans.part(0, 1)}).estimate(run);
        for (std::size_t scan = 0; scan < found.size(); ++scan) {
            EXPECT_TRUE(found[scan].converged) << one.name;
            EXPECT_LT(errorMm(found[scan].transform, motion[scan]), one.limitMm) << one.name;
        }
    }
}

TEST_P(EveryBackend, ActivationAndContrastAreNotMotionAndNoiseDoesNotConverge) {
    const Geometry grid = centredGrid({47, 53, 41}, {3, 3, 3});
    Matrix scans = scansOf(grid, std::vector(4, Transform::Identity()));
    for (Index voxel = 0; voxel < scans.cols(); ++voxel)
        scans(1, voxel) *= 1 + 0.08 * std::exp(-(grid.worldOf(voxel) - Point(25, -20, 5)).squaredNorm() / 300);
    scans.row(2) = 40 * scans.row(2).array().pow(0.8);
    scans.row(3) = 100 * normal(1, scans.cols());
    const Volumes run{grid, put(scans)};
    const auto found = MotionEstimator(backend(), {grid, run.scans.part(0, 1)}).estimate(run);
    EXPECT_LT(errorMm(found[1].transform, Transform::Identity()), 0.03);
    EXPECT_LT(errorMm(found[2].transform, Transform::Identity()), 0.05);
    EXPECT_FALSE(found[3].converged);
}

TEST_P(EveryBackend, ResamplingUndoesMotionAndInventsNothing) {
    const Geometry grid = centredGrid({37, 41, 23}, {3, 3, 3});
    const std::vector motion{Transform::Identity(), rigidTransform({1, -2, 4}, {2, -1, 3}, Point::Zero()),
                             rigidTransform({0, 1, 0}, {0, 0, 40}, Point::Zero())};
    const Matrix scans = scansOf(grid, motion);
    const Matrix undone = get(Resampler::interpolate(backend(), {grid, put(scans)}, motion, grid, true));
    EXPECT_LT((undone.row(0) - scans.row(0)).cwiseAbs().maxCoeff(), 0.02);
    for (const int scan : {1, 2}) {
        const auto inView = alwaysInView(grid, {motion[scan]}, grid);
        for (Index voxel = 0; voxel < scans.cols(); ++voxel) {
            const Point source = grid.toWorld.inverse() * motion[scan] * grid.worldOf(voxel);
            const double clearance = source.cwiseMin(grid.extent() - Point::Ones() - source).minCoeff();
            if (std::abs(clearance + 0.5) < 0.01) continue;
            ASSERT_EQ(inView[voxel] != 0, clearance > -0.5);
            if (clearance > 3 || clearance < -0.5) {
                ASSERT_NEAR(undone(scan, voxel), clearance > 0 ? scans(0, voxel) : 0, 8);
            }
        }
    }
}

TEST_P(EveryBackend, TheAMatrixIsTheExplicitSumOverB) {
    const Geometry grid{{19, 17, 29}};
    const Index voxels = grid.shape.voxels();
    const Matrix responses = normal(6, voxels);
    const Matrix gradients = normal(9, voxels);
    Matrix moving = normal(3, voxels); // the middle row, between two spare ones
    for (Index voxel = 0; voxel < voxels; ++voxel) {
        const Point place = grid.place(voxel).cast<double>();
        if (place.cwiseMin(grid.extent() - Point::Ones() - place).minCoeff() < 3) moving(1, voxel) = NAN;
    }
    const QuadratureFilters filters = quadratureFilters(grid.shape);
    Matrix a = Matrix::Zero(12, 12);
    Vector h = Vector::Zero(12);
    for (Index voxel = 3 * grid.shape.step(2); voxel < voxels - 3 * grid.shape.step(2); ++voxel) {
        Matrix b = Matrix::Zero(3, 12);
        for (Index axis = 0; axis < 3; ++axis)
            b.block<1, 4>(axis, 4 * axis) << 1, (grid.worldOf(voxel) - grid.centre()).transpose();
        for (Index k = 0; k < 3; ++k) {
            std::complex<double> response;
            for (int i = -3; i <= 3; ++i) {
                const QuadratureTaps& taps = filters.along[k];
                response += std::complex<double>(taps.even[std::abs(i)], i < 0 ? -taps.odd[-i] : taps.odd[i]) *
                            moving(1, voxel - i * grid.shape.step(static_cast<int>(k)));
            }
            if (std::isnan(response.real())) continue;
            const auto product =
                std::complex(responses(2 * k, voxel), responses(2 * k + 1, voxel)) * std::conj(response);
            const double certainty = std::abs(product) * std::pow(std::cos(std::arg(product) / 2), 4);
            const Vector pulled = b.transpose() * Vector(gradients.block<3, 1>(3 * k, voxel));
            a += certainty * pulled * pulled.transpose();
            h += certainty * 2 * std::tan(std::arg(product) / 2) * pulled;
        }
    }
    const auto sums = backend().allocate<double>(1, sumCount<AMatrix>);
    backend().run(AMatrix{put(moving).part(1, 1), grid.shape, filters,
                          put(sideBySide(responses.transpose(), Vector::Zero(voxels)).transpose()).part(0, 6),
                          put(sideBySide(gradients.transpose(), Vector::Zero(voxels)).transpose()).part(0, 9), false,
                          sums});
    const NormalEquations found(backend().download(sums).data);
    EXPECT_LT((found.a - a).norm(), 1e-5 * a.norm());
    EXPECT_LT((found.h - h).norm(), 1e-4 * h.norm());

    const auto classic = backend().allocate<double>(1, sumCount<ClassicAMatrix>);
    backend().run(ClassicAMatrix{put(responses).part(0, 3), put(gradients).part(0, 3), grid.shape, classic});
    Vector expected = Vector::Zero(30);
    for (Index voxel = 0; voxel < voxels; ++voxel) {
        const Point p = grid.worldOf(voxel) - grid.centre();
        const Vector monomials{{1, p.x(), p.y(), p.z(), p.x() * p.x(), p.x() * p.y(), p.x() * p.z(), p.y() * p.y(),
                                p.y() * p.z(), p.z() * p.z()}};
        for (Index k = 0; k < 3; ++k)
            expected.segment(10 * k, 10) += std::pow(responses(k, voxel) * gradients(k, voxel), 2) * monomials;
    }
    EXPECT_LT((Vector::Map(backend().download(classic).data, 30) - expected).norm(), 1e-5 * expected.norm());
}

TEST(Survey, FindsUnsteadyScansAndATypicalReference) {
    const auto scans = hostBuffer(40, 9001);
    std::mt19937 random(1);
    for (Index scan = 0; scan < scans.rows; ++scan) {
        for (float& value : rowOf<float>(scans, scan))
            value = (scan < 2 ? 1100.F : 1000.F) + std::normal_distribution<float>(0, scan == 17 ? 1 : 10)(random);
    }
    EXPECT_EQ(surveyScans({{{9001, 1, 1}}, scans}).unsteady, 2);
    EXPECT_EQ(surveyScans({{{9001, 1, 1}}, scans}).typical, 17);
    EXPECT_EQ(surveyScans({{{9001, 1, 1}}, scans.part(2, 38)}).unsteady, 0);
}

TEST(Motion, DisplacementSumsShiftsAndArcs) {
    const Point centre(10, 20, 30);
    const Matrix parameters = motionParameters({{}, {rigidTransform({0.1, -0.2, 0}, {0, 0, 1}, centre)}}, centre);
    EXPECT_NEAR(parameters(1, 5), M_PI / 180, 1e-9);
    EXPECT_NEAR(framewiseDisplacement(parameters)[1], 0.3 + 50 * M_PI / 180, 1e-9);
}

} // namespace
} // namespace boldscope
