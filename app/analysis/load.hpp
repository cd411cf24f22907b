#pragma once

#include "app/analysis/fact.hpp"
#include "app/analysis/settings.hpp"
#include "app/io/bids.hpp"
#include "app/io/nifti.hpp"
#include "compute/algorithms/motion.hpp"

namespace boldscope {

/// Whether its BIDS description says that head motion has been corrected.
bool isNamedAsRealigned(const Path& run);

/// One 4-D file, or 3-D files taken together: a run, a group's maps, or one map.
struct Run {
    std::vector<Path> files;
    NiftiHeader header; ///< the first file's
    Index scans = 0;
    Sidecar sidecar;
    Volumes volumes; ///< on the host
    std::vector<char> notFinite;
    ScanSurvey survey;

    std::string name() const { return files[0].filename(); }
    /// By its name: fMRIPrep's output, or that of our own realign.
    bool alreadyRealigned() const { return isNamedAsRealigned(files[0]); }
};

struct Loaded {
    std::vector<Run> runs;
    std::string stem; ///< what the names of written files start with
    Facts facts;
};

/// Refuses files whose names differ in this entity: a shell pattern easily catches more than was meant.
void requireOneKind(const std::vector<Path>& files, const char* entity, const char* remedy);
/// Folders replaced by the images in them, and each hdr/img pair by one of its files.
std::vector<Path> imageFiles(const std::vector<std::string>& inputs);
/// Headers and sidecars only, so that bad input is refused before any voxel is read.
Loaded inspect(const Settings& settings);
void readRuns(Loaded& loaded, Job job, const std::function<void(double)>& progress);

/// Which of the files that an option was given belong to a run: by their names where these tell, and else in order.
std::vector<Path> filesOfRun(const Loaded& loaded, std::size_t index, const Settings::List& given,
                             const std::string& option, Facts& facts);

/// What a header says.
Facts describe(const NiftiHeader& header, Index volumes);
/// The TR in seconds. Refuses a missing or implausible one.
double repetitionTime(const Run& run, const Settings& settings, Facts& facts);

} // namespace boldscope
