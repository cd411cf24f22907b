#pragma once

#include "app/io/nifti_header.hpp"
#include "compute/space/mapping.hpp"

#include <string>
#include <vector>

namespace boldscope {

/// Returns a table with a header, and the 3×4 matrix of each transform by rows.
std::string formatTransforms(const std::vector<Transform>& transforms);

/// Returns the ITK transform file with which ANTs brings the image of the header `source` onto the grid of `target`.
/// `toSource` leads from the space of the second to that of the first, and must be affine.
std::string formatItkTransform(const NiftiHeader& target, const Mapping& toSource, const NiftiHeader& source);

/// Does the same for any mapping, as the bytes of a NIfTI displacement field on a `grid` in the space of `target`.
std::string encodeItkField(const NiftiHeader& target, const Geometry& grid, const Mapping& toSource,
                           const NiftiHeader& source);

} // namespace boldscope
