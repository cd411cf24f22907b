#pragma once

#include "app/io/nifti_header.hpp"
#include "app/io/text.hpp"
#include "compute/space/image.hpp"

#include <functional>

namespace boldscope {

/// NaN and infinity are read as −0. Kernels then take them for 0, and `isMissing` can still tell them from data.
inline constexpr float missingValue = -0.F;
/// Says whether a value that was read stands for NaN or infinity. Ask only of voxels that are marked as not finite.
inline bool isMissing(float value) { return value == 0 && std::signbit(value); }

/// Says whether the name ends as an image's does.
bool isImagePath(const Path& path);
/// Returns the file's name without .nii.gz, .hdr and the like.
std::string stemOf(const Path& path);

/// Reads a header, whose geometry is in a space of the file's own. Throws an InputError that names the file if the
/// header is damaged, is past a limit, or calls for more data than the file can hold.
NiftiHeader readHeader(Sources& sources, const Path& path, HeaderForm form = HeaderForm::Auto);

/// Reads the scaled values into the rows of `into`. One that is not finite becomes `missingValue`, and marks its voxel
/// in `notFinite`. `progress` hears the share that is done, and may throw to stop the reading.
void readVoxels(Sources& sources, const Path& path, const NiftiHeader& header, Out into, std::span<char> notFinite,
                const std::function<void(double)>& progress = {});

/// Reads a file of one volume, with 0 for what is not finite. Throws an InputError if it has several.
Image readImage(Sources& sources, const Path& path, HeaderForm form = HeaderForm::Auto);

/// Returns the bytes that follow the header in a file, appended to those `before` them.
std::string encodeVoxels(In volumes, const NiftiContent& content, std::string before = {});
/// Returns the bytes of an uncompressed file, with a volume for each row, on the grid of `like`.
std::string encodeNifti(const NiftiHeader& like, In volumes, const NiftiContent& content);
/// Does the same for one volume.
std::string encodeNifti(const NiftiHeader& like, const std::vector<float>& volume, const NiftiContent& content);

} // namespace boldscope
