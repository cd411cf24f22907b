#pragma once

#include "app/io/nifti.hpp"

namespace boldscope {

/// The values of a run, or of a group's maps, in the host's memory.
struct Scans {
    Volumes volumes;
    std::vector<char> notFinite; ///< It is 1 for each voxel that holds `missingValue` in any scan.
};

/// Where a run's values come from. Code above this interface does not know how they are stored.
class ScanSource {
public:
    virtual ~ScanSource() = default;

    /// Returns the grid and all else that is known without reading the values.
    virtual const NiftiHeader& header() const = 0;
    /// Returns the number of scans.
    virtual Index count() const = 0;
    /// Reads all scans. `progress` hears the share that is done, from any thread, and may throw to stop the reading.
    /// Throws an InputError if the data is damaged.
    virtual Scans read(Sources& sources, const std::function<void(double)>& progress) const = 0;
};

/// Scans that lie in NIfTI or Analyze files, one file after another.
class NiftiScans final : public ScanSource {
public:
    /// `header` stands for all the files, which hold `count` scans together.
    NiftiScans(std::vector<Path> files, NiftiHeader header, Index count)
        : files_(std::move(files)), header_(std::move(header)), count_(count) {}

    const NiftiHeader& header() const override { return header_; }
    Index count() const override { return count_; }
    Scans read(Sources& sources, const std::function<void(double)>& progress) const override;

private:
    std::vector<Path> files_;
    NiftiHeader header_;
    Index count_;
};

} // namespace boldscope
