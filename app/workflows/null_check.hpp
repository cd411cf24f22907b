#pragma once

#include "app/workflows/workflow.hpp"

namespace boldscope {

/// A share, with its 95% confidence interval.
struct Rate {
    double value = 0;
    double low = 0;
    double high = 0;
};

/// Returns a share of hits among independent trials, with Wilson's interval (1927, J Am Stat Assoc 22:209).
Rate rateOf(double share, double trials);

/// How often made-up designs found something in the user's data.
struct NullCheck {
    /// Each design has a row: its block length or 0 for events, the shares of voxels at p < 0.05 and at p < 0.001, and
    /// its survivors.
    Matrix designs;
    Rate anySurvivor; ///< This is the share of designs with any survivor, under the chosen threshold.
    Rate voxelsAt05;  ///< This and the next are means over the designs.
    Rate voxelsAt001;
    double independentDesigns = 0; ///< The intervals are those of this many designs, each on data of its own.
    Shared<Analysis> last;

    /// Returns the rates in words.
    std::string summary() const;
    /// Returns `designs` as a table.
    std::string table() const;
};

/// Tests two or more made-up designs, blocks and events in turn, on the user's runs, with the real task in the model.
/// Whatever they find is false (Eklund, Nichols and Knutsson 2016, PNAS 113:7900). The executor should keep values, or
/// the runs are realigned for each design.
NullCheck nullCheck(Executor& executor, Settings settings, int designs, const Monitor& monitor = {});

} // namespace boldscope
