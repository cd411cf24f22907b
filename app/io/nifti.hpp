#pragma once

#include "app/io/nifti_header.hpp"
#include "app/io/text.hpp"

#include <functional>

namespace boldscope {

/// Whether the name ends as an image's does.
bool isImagePath(const Path& path);
/// The file's name without .nii.gz, .hdr and the like.
std::string stemOf(const Path& path);

NiftiHeader readHeader(const Path& path, const std::string& orientation = "auto");

/// Reads the scaled values into the rows of `into`. NaN and infinity become −0, and set their voxel in `notFinite`.
/// `progress` hears the share done, and may throw to stop.
void readVoxels(const Path& path, const NiftiHeader& header, Out into, std::span<char> notFinite,
                const std::function<void(double)>& progress = {});

/// A file of one volume, with 0 for what is not finite.
Image readImage(const Path& path, const std::string& orientation = "auto");

/// Both files of a hdr/img pair.
std::vector<Path> pairOf(const Path& path);

/// What follows the header.
std::string encodeVoxels(In volumes, const NiftiContent& content);
/// The bytes of an uncompressed file.
std::string encodeNifti(const NiftiHeader& like, In volumes, const NiftiContent& content);
std::string encodeNifti(const NiftiHeader& like, const std::vector<float>& volume, const NiftiContent& content);

} // namespace boldscope
