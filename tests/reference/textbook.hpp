#pragma once

#include <Eigen/Core>
#include <array>
#include <vector>

// Slow, plain, double-precision versions of the methods. They share no code with the program.
namespace reference {

using Eigen::MatrixXd;
using Eigen::VectorXd;
using Size = std::array<int, 3>;

struct Test {
    double effect;
    double variance;
    double t;
    double f;
};

/// Generalised least squares under a noise covariance; `contrast` has one row for t, and any number for F.
Test generalisedLeastSquares(const MatrixXd& design, const VectorXd& series, const MatrixXd& covariance,
                             const MatrixXd& contrast);
/// The residuals' autocorrelation at lags 0 … order, unbiased by explicit traces (Worsley et al. 2002).
VectorXd correctedAutocorrelation(const MatrixXd& design, const VectorXd& series, int order);
/// The correlation matrix of the stationary autoregression with the filter 1, −φ₁ … −φₚ.
MatrixXd autoregressiveCovariance(const VectorXd& filter, int scans);
/// The same for the autoregression that has this autocorrelation at lags 0, 1 and so on (Yule–Walker).
MatrixXd continuedCovariance(const VectorXd& autocorrelation, int scans);

/// A t test with its degrees of freedom.
struct TTest {
    double effect;
    double variance;
    double dof;
};

/// The band test of docs/methods.md with every matrix written out. `derivatives` leave only the residuals, and a row of
/// `whitening` that is all 0 is a censored scan.
TTest bandTest(const MatrixXd& design, const MatrixXd& derivatives, const VectorXd& series, const MatrixXd& whitening,
               const VectorXd& contrast, int lags);
/// Welch's test of the first sample's mean less the second's.
TTest welchTest(const VectorXd& first, const VectorXd& second);

/// A Gaussian over all pairs of voxels in the mask, normalised within it.
double smoothedAt(const std::vector<double>& volume, const std::vector<int>& mask, Size size,
                  const Eigen::Vector3d& sigmaVoxels, int voxel);

/// Each voxel's cluster of values above the threshold, as its lowest voxel; −1 for the others.
std::vector<int> clusterRoots(const std::vector<double>& volume, Size size, double threshold, int connectivity);
/// TFCE by the midpoint rule.
std::vector<double> steppedTfce(const std::vector<double>& volume, Size size, int connectivity, int steps);

} // namespace reference
