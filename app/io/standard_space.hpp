#pragma once

#include "app/io/nifti_header.hpp"
#include "app/io/text.hpp"
#include "compute/space/domain.hpp"

#include <map>

namespace boldscope {

/// The usual size of a voxel in MNI space.
inline constexpr double standardSpacingMm = 2;

/// Reads an image that is known to be in MNI space, whatever its header's code says.
Image readStandardImage(Sources& sources, const Path& path, HeaderForm form = HeaderForm::Auto);

/// Returns the template with its scalp, which is Colin 27 (Holmes et al. 1998) from mricron-data. This and the next two
/// read their files once for the whole process, and throw an InputError if the package is not installed.
Shared<Image> standardHead(Sources& sources);
/// Returns the template's brain alone.
Shared<Image> standardBrain(Sources& sources);
/// Returns the `templateMask` of that brain, at the usual spacing.
Shared<Domain> standardBrainMask(Sources& sources);

/// Returns a template's brain with a margin, on a grid along the world's axes that has a voxel at the origin.
Domain templateMask(const Image& brain, double spacingMm);

/// A label image in MNI space, with the names of its regions.
class Atlas {
public:
    /// Reads the image, and the names from a .txt or .tsv beside it that has a number and a name on each line.
    Atlas(Sources& sources, const Path& path);
    /// Returns AAL (Tzourio-Mazoyer et al. 2002), which is read once for the whole process.
    static Shared<Atlas> standard(Sources& sources);

    /// Returns the region at a position or the nearest within 4 mm, or an empty string if there is none. Throws a
    /// SpaceMismatch for a position that is not in MNI space.
    std::string regionAt(const Position& position) const;
    /// Returns the image.
    const Image& labels() const { return labels_; }
    /// Returns the labels whose names start so.
    std::vector<int> labelsNamed(const std::string& start) const;

private:
    Image labels_;
    std::map<int, std::string> names_;
};

} // namespace boldscope
