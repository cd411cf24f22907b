#pragma once

#include "compute/algorithms/linear_algebra.hpp"

#include <string>

namespace boldscope {

struct Event {
    std::string condition;
    double onsetSeconds = 0;
    double durationSeconds = 0;
    double amplitude = 1;
    bool operator==(const Event&) const = default;
};

/// `Task` columns are tested by default. `Shape` columns are their derivatives and later FIR bins.
enum class Role { Task, Shape, Confound, Drift, Constant };

struct Design {
    Matrix matrix; ///< scans × regressors
    std::vector<std::string> names;
    std::vector<Role> roles;
    std::vector<int> censored; ///< rows, ascending; never the first

    explicit Design(Index scans = 0) : matrix(scans, 0) {}
    void add(const std::string& name, Role role, const Vector& column);
    /// −1 if there is none of that name.
    int find(const std::string& name) const;
    /// With zeros in the censored rows.
    Matrix keptRows() const;
    Design withoutTask() const;
    bool operator==(const Design& other) const;
};

struct ResponseModel {
    /// spm or glover, optionally followed by +derivative or +derivative+dispersion; or fir or boxcar.
    std::string name = "spm";
    double delaySeconds = 0;
    int firBins = 8;
};

/// The moments that the scans of a design stand for.
struct ScanTimes {
    double firstSeconds = 0;
    double trSeconds = 1;
};

/// Adds the regressors of each condition, in the order of their names. A long block reaches its amplitude, and an
/// event of no duration is an impulse with the area of one second of it.
void addConditions(Design& design, const std::vector<Event>& events, const ResponseModel& model, ScanTimes times);
/// Adds the cosines with periods longer than the cut-off.
void addDrift(Design& design, double trSeconds, double cutoffSeconds);
/// Adds a constant, unless the design spans one.
void addConstant(Design& design);

} // namespace boldscope
