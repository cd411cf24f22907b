#include "gui/views/surface.hpp"

#include <vtkFlyingEdges3D.h>
#include <vtkImageData.h>
#include <vtkImageGaussianSmooth.h>
#include <vtkNew.h>

namespace boldscope::gui {
namespace {

/// The surface of the voxels that `inside` picks, taken at every `step`-th voxel and rounded by a Gaussian.
template <class Test> Surface surfaceOf(const Geometry& grid, int step, double sigma, const Test& inside) {
    constexpr int rim = 2;
    const Shape coarse{(grid.shape.x - 1) / step + 1, (grid.shape.y - 1) / step + 1, (grid.shape.z - 1) / step + 1};
    const Shape padded{coarse.x + 2 * rim, coarse.y + 2 * rim, coarse.z + 2 * rim};
    vtkNew<vtkImageData> image;
    image->SetDimensions(padded.x, padded.y, padded.z);
    image->AllocateScalars(VTK_FLOAT, 1);
    auto* values = static_cast<float*>(image->GetScalarPointer());
    std::fill_n(values, padded.voxels(), 0.F);
    // A mirroring transform would turn the triangles inside out, so such a grid is mirrored here instead.
    const bool mirrored = grid.toWorld.linear().determinant() < 0;
    Transform unmirror = Transform::Identity();
    if (mirrored) unmirror.matrix().row(0) << -1, 0, 0, padded.x - 1;
    for (Index z = 0; z < coarse.z; ++z) {
        for (Index y = 0; y < coarse.y; ++y) {
            for (Index x = 0; x < coarse.x; ++x)
                values[padded.at((mirrored ? coarse.x - 1 - x : x) + rim, y + rim, z + rim)] =
                    inside(grid.shape.at(x * step, y * step, z * step)) ? 1 : 0;
        }
    }
    vtkNew<vtkImageGaussianSmooth> smooth;
    smooth->SetInputData(image);
    smooth->SetStandardDeviation(sigma);
    smooth->SetRadiusFactor(2.1);
    smooth->SetNumberOfThreads(1);
    vtkNew<vtkFlyingEdges3D> surface;
    surface->SetInputConnection(smooth->GetOutputPort());
    surface->SetValue(0, 0.35);
    surface->ComputeScalarsOff();
    surface->Update();
    return {surface->GetOutput(), grid.toWorld * Eigen::Scaling(static_cast<double>(step)) *
                                      Eigen::Translation3d(Point::Constant(-rim)) * unmirror};
}

} // namespace

Surface brainSurface(const DrawnDomain& brain) {
    const Geometry& grid = brain.domain->geometry;
    const int step = std::clamp(static_cast<int>(4.5 / grid.voxelSize().maxCoeff()), 1,
                                std::min({grid.shape.x, grid.shape.y, grid.shape.z}));
    return surfaceOf(grid, step, 1, [&](Index voxel) { return brain.slots[voxel] >= 0; });
}

Surface clusterSurface(const Overlay& overlay, bool negative) {
    return surfaceOf(overlay.grid(), 1, 0.5, [&](Index voxel) {
        const int slot = overlay.analysed->slots[voxel];
        return slot >= 0 && overlay.survives[slot] != 0 && ((*overlay.z)[slot] < 0) == negative;
    });
}

} // namespace boldscope::gui
