#pragma once

#include "app/io/table.hpp"

namespace boldscope {

inline constexpr std::array motionColumns{"trans_x", "trans_y", "trans_z", "rot_x", "rot_y", "rot_z"};

/// A run's possible confounds under fMRIPrep's names: those of a file, and the realignment's six parameters.
class Confounds {
public:
    /// `file` may be empty, and so may `motion`. Refuses a table of another length than the run's.
    Confounds(const Path& file, Matrix motion, Index scans);

    /// Names, patterns and presets, separated by commas. Empty means the motion parameters where they are known, and
    /// all columns of a table that is not fMRIPrep's.
    std::vector<std::string> select(const std::string& list) const;
    /// Derivatives and squares (`_derivative1`, `_power2`) are computed where the table lacks them.
    Vector column(const std::string& name) const;
    /// From the table, or else from the motion parameters; nothing if there is neither.
    std::optional<Vector> displacement() const;
    /// Scans × 6, or empty.
    Matrix motion() const;

private:
    bool has(const std::string& name) const;

    std::string file_;
    Table table_;
    Matrix motion_;
};

} // namespace boldscope
