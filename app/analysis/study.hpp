#pragma once

#include "app/analysis/settings.hpp"
#include "app/io/text.hpp"

namespace boldscope {

/// The runs of one subject that are analysed together: all that differ only in their run number.
struct StudyUnit {
    std::string subject; ///< without "sub-"
    std::string name;    ///< the runs' shared entities
    std::vector<std::string> runs;
    std::string anat;                ///< for raw data, if there is a T1
    std::string mask;                ///< fMRIPrep's
    std::vector<std::string> events; ///< from the raw data set, where derivatives lack them
    bool preprocessed = false;

    /// `common`, completed with this unit's files.
    Settings settings(Settings common) const;
};

bool isStudyFolder(const Path& folder);

/// The data set, and the places where the raw data behind its derivatives may be.
std::vector<Path> sourcesOf(const Path& dataset);

/// Of raw data or fMRIPrep's derivatives; of the latter, those in the wanted `space` (native or mni). A task that has
/// no events anywhere is passed over, unless they are given. With `subjects`, only theirs.
std::vector<StudyUnit> findStudyUnits(const Path& dataset, const std::string& space,
                                      const std::vector<std::string>& subjects = {}, bool eventsGiven = false);

/// Subjects' effect maps of one task and contrast.
struct GroupUnit {
    std::string name;
    std::vector<std::string> maps;
};

/// Of the participant level's output. Refuses maps that are not all in one standard space.
std::vector<GroupUnit> findGroupUnits(const Path& derivatives, const std::vector<std::string>& subjects = {});

} // namespace boldscope
