#pragma once

#include "compute/core/linear_algebra.hpp"

#include <string>

namespace boldscope {

/// One trial or block of a condition.
struct Event {
    std::string condition;
    double onsetSeconds = 0;
    double durationSeconds = 0;
    double amplitude = 1;
    bool operator==(const Event&) const = default;
};

/// What a regressor is for. `Task` columns are tested by default. `Shape` columns are their derivatives, and FIR bins.
enum class Role { Task, Shape, Confound, Drift, Constant };

/// A design matrix with named columns. Its rows are scans, or the subjects of a group.
struct Design {
    Matrix matrix;
    std::vector<std::string> names;
    std::vector<Role> roles;
    std::vector<int> censored; ///< The rows that take no part in the fit, ascending. The first is never among them.

    /// Makes a design without columns.
    explicit Design(Index scans = 0) : matrix(scans, 0) {}
    /// Appends a column. Throws an InputError if the name is taken.
    void add(const std::string& name, Role role, const Vector& column);
    /// Returns the index of a column, or −1 if there is none of that name.
    int find(const std::string& name) const;
    /// Returns the matrix with zeros in the censored rows.
    Matrix keptRows() const;
    /// Returns the confounds and the drift alone, with a constant.
    Design withoutTask() const;
    bool operator==(const Design& other) const;
};

/// The response to an event. `Spm` (Friston et al. 1998, NeuroImage 7:30) and `Glover` (1999, NeuroImage 9:416) are
/// differences of two gamma densities. `Fir` has a regressor for each scan after the event, and `Boxcar` is the event.
enum class HrfShape { Spm, Glover, Fir, Boxcar };

/// A haemodynamic response function, with the derivatives that let a gamma shape come earlier or be wider.
struct Hrf {
    HrfShape shape = HrfShape::Spm;
    bool derivative = false;
    bool dispersion = false;
    bool operator==(const Hrf&) const = default;
};

/// All that turns events into regressors.
struct ResponseModel {
    Hrf hrf;
    double delaySeconds = 0;
    int firBins = 8;
};

/// The moments that the rows of a design stand for, on the clock of the events.
struct ScanTimes {
    double firstSeconds = 0;
    double trSeconds = 1;       ///< Where scans are uneven, this is their mean spacing.
    std::vector<double> uneven; ///< If they are, each row has here how long after the first it comes.

    /// Returns the moment of a row.
    double at(Index row) const {
        return firstSeconds + (uneven.empty() ? static_cast<double>(row) * trSeconds : uneven[row]);
    }
    /// Returns about which row stands for a moment. It may be out of range.
    double rowAt(double seconds) const;
};

/// Adds the regressors of each condition, in the order of their names. A long block reaches its amplitude, and an
/// event of no duration is an impulse with the area of one second of it.
void addConditions(Design& design, const std::vector<Event>& events, const ResponseModel& model, ScanTimes times);
/// Adds the cosines with periods longer than the cut-off, which act as a high-pass filter. A cut-off of 0 adds none.
void addDrift(Design& design, const ScanTimes& times, double cutoffSeconds);
/// Adds a constant, unless the design already spans one.
void addConstant(Design& design);

} // namespace boldscope
