#pragma once

#include "compute/glm/distributions.hpp"
#include "compute/space/geometry.hpp"

#include <cstdint>
#include <optional>
#include <string>

namespace boldscope {

/// Larger images are refused by their headers, before any memory is taken for them.
constexpr Index mostVoxelsPerAxis = 32767;
constexpr Index mostVoxelsPerVolume = Index{1} << 28;
constexpr Index mostVolumes = 100'000;
constexpr Index mostValues = Index{1} << 35;

/// Says which of a header's two accounts of its position to believe. `Auto` takes the sform where there is one, but
/// refuses a header whose forms disagree on left and right.
enum class HeaderForm { Auto, Sform, Qform };

/// The orders in which slices are taken, as NIfTI numbers them. Those that end in 2 start at the second slice.
enum class SliceOrder { Unknown, Up, Down, InterleavedUp, InterleavedDown, InterleavedUp2, InterleavedDown2 };

/// A checked NIfTI-1, NIfTI-2 or Analyze header, in millimetres and seconds.
struct NiftiHeader {
    std::string format;
    Geometry geometry;
    std::string orientationSource;
    /// It is there if the file has a qform that may be written back beside the sform.
    std::optional<Transform> qform;
    int qformCode = 0;
    int sformCode = 0;

    Index volumes = 1;
    double trSeconds = 0; ///< It is 0 if there is none.
    std::string trUnit;   ///< This is the unit that the file gave it in, or is empty if the file names none.
    int sliceAxis = -1;
    SliceOrder sliceOrder = SliceOrder::Unknown;
    double sliceSeconds = 0; ///< One slice takes this long. It is 0 if that is not known.
    std::optional<Distribution> distribution;
    std::string description;

    int dataType = 0;
    int valueBytes = 0;
    bool swapped = false;
    bool separateData = false;
    Index dataOffset = 0;
    double slope = 1;
    double intercept = 0;

    /// Returns NIfTI's name for the type of the values.
    std::string dataTypeName() const;
    /// Makes a header for images on a grid of our own.
    static NiftiHeader of(const Geometry& geometry);
};

/// Returns the length of the header that starts with these four bytes. Throws an InputError if none does.
Index niftiHeaderBytes(std::span<const std::uint8_t> start);
/// Interprets a header. Throws an InputError if it is damaged, is past a limit, or describes no plain real numbers.
NiftiHeader parseNiftiHeader(std::span<const std::uint8_t> bytes, HeaderForm form);

/// A share is stored as this many steps.
constexpr float stepsOfShare = 255;

/// Says what a written image holds, from which its type and intent follow.
struct NiftiContent {
    std::string description;
    std::optional<Distribution> distribution;
    bool isP = false;
    bool isLabels = false;
    bool isMask = false;
    bool wholeNumbers = false; ///< If so, they are stored in 16 bits, as scanners do.
    bool isShare = false;      ///< If so, the values lie from 0 to 1, and are stored in 8 bits.
    bool isVectors = false;    ///< If so, the volumes are the components of a vector at each voxel.
};

/// Returns a NIfTI-1 header, up to the first voxel, for `volumes` volumes on the grid of `like`.
std::string encodeNiftiHeader(const NiftiHeader& like, Index volumes, const NiftiContent& content);

} // namespace boldscope
