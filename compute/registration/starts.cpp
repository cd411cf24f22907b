#include "compute/registration/starts.hpp"

#include "compute/preprocess/brain_mask.hpp"

#include <numbers>

namespace boldscope {
namespace {

constexpr double searchStepMm = 16;

/// Returns the multiples of a step along the three axes that lie within a radius.
std::vector<Point> stepsWithin(double radius, double step) {
    const int reach = static_cast<int>(radius / step);
    const Geometry cube{{2 * reach + 1, 2 * reach + 1, 2 * reach + 1}};
    std::vector<Point> points;
    for (Index i = 0; i < cube.shape.voxels(); ++i) {
        const Point point = step * (cube.worldOf(i).array() - reach);
        if (point.norm() <= radius) points.push_back(point);
    }
    return points;
}

} // namespace

Transform rigidTransform(const Point& shiftMm, const Point& turnDegrees, const Point& centre) {
    const Point turn = turnDegrees * std::numbers::pi / 180;
    return Transform(Eigen::Translation3d(centre + shiftMm) * Eigen::AngleAxisd(turn.z(), Point::UnitZ()) *
                     Eigen::AngleAxisd(turn.y(), Point::UnitY()) * Eigen::AngleAxisd(turn.x(), Point::UnitX()) *
                     Eigen::Translation3d(-centre));
}

Point crownCentre(const Image& image) {
    constexpr double crownToBaseMm = 135;
    const float level = tissueLevel(image.values);
    std::vector<Point> tissue;
    for (Index voxel = 0; voxel < std::ssize(image.values); ++voxel) {
        if (image.values[voxel] > level) tissue.push_back(image.geometry.worldOf(voxel));
    }
    if (tissue.empty()) return image.geometry.centre();
    std::ranges::sort(tissue, {}, [](const Point& point) { return -point.z(); });
    const double base = tissue[tissue.size() / 500].z() - crownToBaseMm;
    std::erase_if(tissue, [=](const Point& point) { return point.z() < base; });
    Point sum = Point::Zero();
    for (const Point& point : tissue) sum += point;
    return sum / static_cast<double>(tissue.size());
}

Transform Starts::at(const Point& shiftMm, const Point& turnDegrees, double size) const {
    return rigidTransform(head - brain + shiftMm, turnDegrees, brain) * Eigen::Translation3d(brain) *
           Eigen::Scaling(size) * Eigen::Translation3d(-brain);
}

std::vector<Transform> Starts::nearby(double size, double reachMm) const {
    constexpr double degrees = 14;
    std::vector<Transform> starts;
    for (const Point& shift : stepsWithin(reachMm, searchStepMm)) {
        for (const Point& turn : stepsWithin(degrees, degrees)) starts.push_back(at(shift, turn, size));
    }
    return starts;
}

std::vector<Transform> Starts::turned(double size) const {
    std::vector<Transform> starts;
    for (const Point& up :
         {Point(0, 0, 0), Point(90, 0, 0), Point(180, 0, 0), Point(270, 0, 0), Point(0, 90, 0), Point(0, 270, 0)}) {
        for (int quarter = up.isZero() ? 1 : 0; quarter < 4; ++quarter)
            starts.push_back(at(Point::Zero(), up + Point(0, 0, 90 * quarter), size));
    }
    // Back to front or upside down, a brain fits well enough to be taken for right, so those get a fairer chance.
    for (const Point& shift : stepsWithin(searchStepMm, searchStepMm)) {
        for (const double nod : {-20, 0, 20}) starts.push_back(at(shift, {nod, 0, 180}, size));
        for (const Point& turn : {Point(180, 0, 0), Point(0, 180, 0)}) starts.push_back(at(shift, turn, size));
    }
    return starts;
}

std::vector<Transform> Starts::everywhere() const {
    constexpr double headRadiusMm = 80;
    constexpr double stepMm = 10;
    std::vector<Transform> starts;
    for (const Point& shift : stepsWithin(headRadiusMm, stepMm)) starts.push_back(at(shift, Point::Zero(), 1));
    return starts;
}

} // namespace boldscope
