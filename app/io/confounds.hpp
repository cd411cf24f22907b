#pragma once

#include "app/io/table.hpp"

namespace boldscope {

/// These are fMRIPrep's names for the six motion parameters.
inline constexpr std::array motionColumns{"trans_x", "trans_y", "trans_z", "rot_x", "rot_y", "rot_z"};

/// A run's possible confounds under fMRIPrep's names: those of a file, and the realignment's six parameters.
class Confounds {
public:
    /// `file` may be empty, and so may `motion`. Throws an InputError for a table of another length.
    Confounds(Sources& sources, const Path& file, Matrix motion, Index scans);

    /// Returns the columns that a list of names, patterns and presets stands for. An empty list means the motion
    /// parameters where they are known, and all columns of a table that is not fMRIPrep's.
    std::vector<std::string> select(const std::string& list) const;
    /// Returns a column. Derivatives and squares (`_derivative1`, `_power2`) are computed where the table lacks them.
    Vector column(const std::string& name) const;
    /// Returns the framewise displacement from the table or the motion parameters, or nothing if there is neither.
    std::optional<Vector> displacement(double headScale = 1) const;
    /// Returns the scans that fMRIPrep has flagged as not yet steady.
    std::vector<int> unsteadyScans() const;
    /// Returns the six motion parameters with a row per scan, or an empty matrix if they are not known.
    Matrix motion() const;

private:
    bool has(const std::string& name) const;
    std::vector<std::string> anatomicalComponents() const;

    Sources& sources_;
    std::string file_;
    Table table_;
    Matrix motion_;
};

} // namespace boldscope
