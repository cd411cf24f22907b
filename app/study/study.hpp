#pragma once

#include "app/io/text.hpp"

namespace boldscope {

/// The runs of one subject that are analysed together, which are all that differ only in their run and dir entities.
struct StudyUnit {
    std::string subject; ///< This is the label, without "sub-".
    std::string name;    ///< It has the entities that the runs share.
    std::vector<std::string> runs;
    std::string anat;                ///< Raw data has the T1 here, if there is one.
    std::vector<std::string> masks;  ///< Preprocessed data has fMRIPrep's mask of each run here.
    std::vector<std::string> events; ///< They come from the raw data set where derivatives lack them.
    bool preprocessed = false;
};

/// Says whether a folder has subjects' folders in it.
bool isStudyFolder(const Path& folder);

/// Returns the data set, and the places where the raw data behind its derivatives may be: `given`, those that
/// its description links to, and those of BIDS's layouts.
std::vector<Path> rawFoldersOf(const Path& dataset, const Path& given);

/// Says which of a study's runs are wanted.
struct StudyFilter {
    bool inMniSpace = true;            ///< It chooses among the spaces of fMRIPrep's derivatives.
    std::vector<std::string> subjects; ///< If it is empty, all are wanted.
    bool eventsGiven = false;          ///< If not, a task that has no events anywhere is passed over.
    Path raw;                          ///< This is the raw data set behind derivatives, if the user has named it.
};

/// Finds the units of raw data or of fMRIPrep's derivatives. Throws an InputError if a wanted subject has none.
std::vector<StudyUnit> findStudyUnits(const Path& dataset, const StudyFilter& filter = {});

/// The subjects' effect maps of one task and contrast.
struct GroupUnit {
    std::string name;
    std::vector<std::string> maps;
};

/// Finds them in the participant level's output. Throws an InputError if they are not all in one standard space.
std::vector<GroupUnit> findGroupUnits(const Path& derivatives, const std::vector<std::string>& subjects = {});

} // namespace boldscope
