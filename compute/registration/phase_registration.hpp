#pragma once

#include "compute/preprocess/resampling.hpp"

// Registration by local phase (Eklund, Andersson and Knutsson 2010, ICASSP 658). A quadrature filter's phase says where
// a voxel lies between a line and an edge, whatever their brightness. The difference in phase between two images,
// divided by its gradient, is therefore a displacement that shading and changes of contrast do not disturb. The
// displacements of all voxels are fitted with one transform by weighted least squares, and this is repeated.
namespace boldscope {

/// The result of registering one volume to a reference.
struct Alignment {
    /// It takes a point's millimetres in the reference to those of the same anatomy in the moving volume.
    Transform transform = Transform::Identity();
    bool converged = false;
    /// The amplitude-weighted mean cosine of the phase difference is 1 for one image, and about 0 for unrelated ones.
    double agreement = 0;
};

/// Says what is fitted, and when to stop.
struct PhaseOptions {
    bool affine = false;
    bool ignorePolarity = false;
    int mostIterations = 12;
    double toleranceMm = 0.01;
};

/// Returns a zero-mean Gabor filter per axis, shortened along an axis that has too few voxels for it.
QuadratureFilters quadratureFilters(Shape shape);

/// The normal equations A p = h, for displacements in voxels of the form p[4 × axis + (0, 1, 2, 3)] · (1, x, y, z).
struct NormalEquations {
    Eigen::Matrix<double, 12, 12> a;
    Eigen::Matrix<double, 12, 1> h;
    double agreement;

    /// Unpacks one row of the sums of the kernel AMatrix.
    explicit NormalEquations(const double* sums);
};

/// A reference at one resolution, with its filter responses and phase gradients.
class PhaseTarget {
public:
    /// `sampled` comes from Resampler::forFilters. `weight` says how much each of its voxels counts, if not all alike.
    PhaseTarget(Backend& backend, Geometry grid, const Buffer<float>& sampled, const Buffer<float>& weight = {});

    /// Improves each alignment until its step is negligible. `scans` says which volume each one belongs to.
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
