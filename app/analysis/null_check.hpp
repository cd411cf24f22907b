#pragma once

#include "app/analysis/pipeline.hpp"

namespace boldscope {

/// A share, with its 95% confidence interval.
struct Rate {
    double value = 0;
    double low = 0;
    double high = 0;
};

/// Wilson's interval.
Rate rateOf(Index hits, Index trials);

struct NullCheck {
    Matrix designs;   ///< a row per made-up design: block seconds, share at p < 0.05, share at p < 0.001, survivors
    Rate anySurvivor; ///< of designs, under the chosen threshold
    Rate voxelsAt05;  ///< the mean over designs
    Rate voxelsAt001;
    Results last;

    std::string summary() const;
    std::string table() const;
};

/// Tests made-up block designs on the user's data, with the real task in the model. Whatever they find is false.
NullCheck nullCheck(Pipeline& pipeline, Settings settings, int designs, const Monitor& monitor = {});

} // namespace boldscope
