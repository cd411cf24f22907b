#pragma once

#include "compute/algorithms/resampling.hpp"

namespace boldscope {

struct Alignment {
    /// From a point's world millimetres in the reference to its world millimetres in the moving volume.
    Transform transform = Transform::Identity();
    bool converged = false;
    /// The amplitude-weighted mean cosine of the phase difference: 1 for the same image, about 0 for unrelated ones.
    double agreement = 0;
};

struct PhaseOptions {
    bool affine = false;
    bool ignorePolarity = false;
    int mostIterations = 12;
    double toleranceMm = 0.01;
};

/// A zero-mean Gabor filter per axis, shortened along an axis that has too few voxels for it.
QuadratureFilters quadratureFilters(Shape shape);

/// The normal equations for displacements in voxels, p[4 × axis + (0, 1, 2, 3)] · (1, x, y, z).
struct NormalEquations {
    Eigen::Matrix<double, 12, 12> a;
    Eigen::Matrix<double, 12, 1> h;
    double agreement;

    explicit NormalEquations(const double* sums);
};

/// A reference at one resolution, with its filter responses and phase gradients.
class PhaseTarget {
public:
    /// `sampled` comes from Resampler::forFilters. `weight` says how much each of its voxels counts, if not all alike.
    PhaseTarget(Backend& backend, Geometry grid, const Buffer<float>& sampled, const Buffer<float>& weight = {});

    /// Improves each alignment until its step is negligible. `scans` picks each one's volume. All go in batches.
    void refine(const Volumes& moving, const std::vector<int>& scans, std::vector<Alignment>& alignments,
                const PhaseOptions& options) const;

private:
    /// Takes one step, and returns how far it moved a point in the cortex, in millimetres.
    double step(const NormalEquations& equations, bool affine, Transform& transform) const;

    Backend& backend_;
    Geometry geometry_;
    QuadratureFilters filters_;
    Buffer<float> responses_;
    Buffer<float> gradients_;
};

} // namespace boldscope
