#pragma once

#include "compute/preprocess/smoothing.hpp"

#include <Eigen/Core>

namespace boldscope {

/// Measures how well the structure inside a brain matches between a reference and other images.
///
/// A brain's outline fits about as well back to front, or a few centimetres along, and it outweighs all else in a
/// registration. The ventricles and the border of grey and white matter fit in one place only.
class DetailMatch {
public:
    /// `inner` holds voxels that lie well inside the reference's brain.
    DetailMatch(Backend& backend, const Volumes& reference, const Domain& inner);

    /// Returns, for each transform, the correlation of what is left of both images without their slow changes. It is
    /// negative between a T1 and most EPIs, and near 0 in a wrong place.
    std::vector<double> correlations(const Volumes& moving, const std::vector<Transform>& transforms) const;

private:
    /// Returns a row of unit length per transform.
    Eigen::MatrixXf detailOf(const Volumes& volumes, const std::vector<Transform>& transforms) const;

    Backend& backend_;
    Domain inner_;
    Smoother smoother_;
    Eigen::MatrixXf reference_;
};

} // namespace boldscope
