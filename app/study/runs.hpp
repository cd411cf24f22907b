#pragma once

#include "app/engine/fact.hpp"
#include "app/io/scan_source.hpp"

// Which of the user's files make up which run. Only headers are read here, so that bad input is refused quickly.
namespace boldscope {

/// Says whether a run's BIDS description tells that head motion has been corrected, by fMRIPrep or by `realign`.
bool isNamedAsRealigned(const Path& run);

/// The space that the user says the inputs are in.
enum class InputSpace { Auto, Native, Mni };

/// What the user has decided where headers leave doubt.
struct HeaderOptions {
    HeaderForm form = HeaderForm::Auto;
    InputSpace space = InputSpace::Auto;
    bool operator==(const HeaderOptions&) const = default;
};

/// Returns the kind of space of an image, by its name and else its header. Only adult templates count as MNI, since
/// that brings an adult's underlay and labels.
WorldCode worldCodeOf(const Path& file, const Geometry& grid);

/// One 4-D file, or 3-D files taken together. It is usually a run, but may be a group's maps or a single map.
struct Run {
    std::vector<Path> files;
    Shared<ScanSource> source;

    /// Returns the header that stands for all its files.
    const NiftiHeader& header() const { return source->header(); }
    /// Returns the grid of its scans.
    const Geometry& grid() const { return header().geometry; }
    /// Returns the number of its scans or maps.
    Index scans() const { return source->count(); }
    /// Returns what messages call it.
    std::string name() const { return files[0].filename(); }
    /// Returns what they call one of its scans or maps.
    std::string nameOfScan(Index scan) const;
    /// Says whether its name tells that head motion has been corrected.
    bool alreadyRealigned() const { return isNamedAsRealigned(files[0]); }
};

/// The images that an analysis starts from.
struct Inputs {
    std::vector<Run> runs;
    std::string stem;             ///< The names of written files start with it.
    bool areRuns = false;         ///< If not, they are maps.
    std::vector<Path> passedOver; ///< These files were given beside their magnitude images, and hold their phase.
};

/// Throws the InputError for two files that are echoes of one acquisition.
[[noreturn]] void refuseEchoes(const Path& one, const Path& other);

/// Takes each 4-D file as a run, or 3-D files as the scans of one. Throws an InputError if they are not one subject's,
/// or not independent of each other.
Inputs findRuns(Sources& sources, const std::vector<std::string>& paths, HeaderOptions options);
/// Takes the files as one series of subjects' maps. Throws an InputError if they are not on one grid, are too few, or
/// do not hold the same kind of value.
Inputs findGroupMaps(Sources& sources, const std::vector<std::string>& paths, HeaderOptions options);
/// Takes the file as a statistic map. Throws an InputError if there is more than one volume.
Inputs findSingleMap(Sources& sources, const std::vector<std::string>& paths, HeaderOptions options);
/// Takes the file as a T1. Throws an InputError if there is more than one volume.
Inputs findT1(Sources& sources, const std::vector<std::string>& paths, HeaderOptions options);

/// The kind of FileSearch that `imagesIn` records.
inline constexpr const char* folderSearch = "images";
/// Returns the images in a folder, in natural order.
std::vector<Path> imagesIn(Sources& sources, const Path& folder);
/// Replaces folders by the images in them, and each hdr/img pair by one of its files. Throws an InputError for a table,
/// for a file that is given twice, and if no image is left.
std::vector<Path> imageFiles(Sources& sources, const std::vector<std::string>& paths);
/// Throws an InputError if the files' names differ in an entity, since a shell pattern easily catches more than was
/// meant.
void requireOneKind(const std::vector<Path>& files, const char* entity, const char* remedy);

/// Returns which of the files that an option was given belong to one run: by their names where these tell, and else in
/// order. Throws an InputError if they cannot be shared out evenly.
std::vector<Path> filesOfRun(const Inputs& inputs, std::size_t index, const std::vector<std::string>& given,
                             const std::string& option, Facts& facts);

} // namespace boldscope
