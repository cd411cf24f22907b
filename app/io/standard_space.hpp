#pragma once

#include "app/io/nifti_header.hpp"
#include "app/io/text.hpp"
#include "compute/space/domain.hpp"

namespace boldscope {

/// The usual size of a voxel in MNI space.
inline constexpr double standardSpacingMm = 2;
/// What the names of files in the installed template's space say after "space-".
inline constexpr const char* standardLabel = "MNI152NLin2009aSym";

/// Reads an image that is known to be in MNI space, whatever its header's code says.
Image readStandardImage(Sources& sources, const Path& path, HeaderForm form = HeaderForm::Auto);

/// Returns one of the installed template's files, by the end of its name, such as "label-GM_probseg".
Path standardFile(const std::string& ending);
/// Returns the installed template, which is ICBM 152 (Fonov et al. 2011) and has no skull. This and the functions below
/// read their files once for the whole process, and throw an InputError if those are not installed.
Shared<Image> standardBrain(Sources& sources);
/// Returns the `templateMask` of that brain, at the usual spacing.
Shared<Domain> standardBrainMask(Sources& sources);

/// Returns Colin 27 (Holmes et al. 1998), which is one man's head with its scalp, in MNI space.
Shared<Image> colinHead(Sources& sources);
/// Returns his brain alone.
Shared<Image> colinBrain(Sources& sources);

/// Returns a template's brain with a margin, on a grid along the world's axes that has a voxel at the origin.
Domain templateMask(const Image& brain, double spacingMm);

} // namespace boldscope
