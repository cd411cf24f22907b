#pragma once

#include "compute/algorithms/distributions.hpp"
#include "compute/core/geometry.hpp"

#include <optional>
#include <string>

namespace boldscope {

constexpr Index mostVoxelsPerAxis = 32767;
constexpr Index mostVoxelsPerVolume = Index{1} << 28;
constexpr Index mostVolumes = 100'000;
constexpr Index mostValues = Index{1} << 35;

/// A checked NIfTI-1, NIfTI-2 or Analyze header, in millimetres and seconds.
struct NiftiHeader {
    std::string format;
    Geometry geometry;
    std::string orientationSource;
    /// The qform, if the file has one that may be written back beside the sform.
    std::optional<Transform> qform;
    int qformCode = 0;
    int sformCode = 0;

    Index volumes = 1;
    double trSeconds = 0; ///< 0 if there is none
    std::string trUnit;   ///< as the header has it; empty if it has none
    int sliceAxis = -1;
    std::optional<Distribution> distribution;
    std::string description;

    int dataType = 0;
    int valueBytes = 0;
    bool swapped = false;
    bool separateData = false;
    Index dataOffset = 0;
    double slope = 1;
    double intercept = 0;

    std::string dataTypeName() const;
    /// A header for images on a grid of our own.
    static NiftiHeader of(const Geometry& geometry);
};

/// How long the header is that starts with these four bytes.
Index niftiHeaderBytes(std::span<const std::uint8_t> start);
/// `orientation` is auto, sform or qform. Under auto, forms that disagree on left and right are refused.
NiftiHeader parseNiftiHeader(std::span<const std::uint8_t> bytes, const std::string& orientation);

/// What a written image holds.
struct NiftiContent {
    std::string description;
    std::optional<Distribution> distribution;
    bool isP = false;
    bool isLabels = false;
    bool isMask = false;
    bool wholeNumbers = false; ///< stored in 16 bits, as scanners do
};

/// A NIfTI-1 header, up to the first voxel, for `volumes` volumes on the grid of `like`.
std::string encodeNiftiHeader(const NiftiHeader& like, Index volumes, const NiftiContent& content);

} // namespace boldscope
