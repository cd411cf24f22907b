#pragma once

#include "app/report/scene.hpp"

#include <vtkPolyData.h>
#include <vtkSmartPointer.h>

namespace boldscope::gui {

/// Triangles and their place in the world. Any thread may make one.
struct Surface {
    vtkSmartPointer<vtkPolyData> triangles;
    Transform toWorld = Transform::Identity();
};

Surface brainSurface(const DrawnDomain& brain);
/// Around the survivors of one sign.
Surface clusterSurface(const Overlay& overlay, bool negative);

} // namespace boldscope::gui
