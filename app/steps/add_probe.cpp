#include "app/steps/add_probe.hpp"

#include "app/io/events.hpp"

#include <boost/random/uniform_real_distribution.hpp>
#include <random>

namespace boldscope {
namespace {

using Seconds = boost::random::uniform_real_distribution<double>;
constexpr double mostSharedVariance = 0.25;
/// Some designs leave no room for another condition, and then the best of this many draws serves.
constexpr int mostDraws = 50;

/// One draw of a made-up condition.
struct Draw {
    double blockSeconds = 0;
    std::vector<Vector> runs;
    double sharedVariance = std::numeric_limits<double>::infinity();
};

/// Each run gets its own phase, or whatever the real task leaves unmodelled would add up over the runs.
std::vector<Event> madeUpEvents(double blockSeconds, double runSeconds, std::mt19937_64& random) {
    if (blockSeconds > 0)
        return blockEvents(probeName, -Seconds(0, 2 * blockSeconds)(random), blockSeconds, blockSeconds, runSeconds);
    std::vector<Event> events{{.condition = probeName, .onsetSeconds = -Seconds(0, 12)(random)}};
    while (events.back().onsetSeconds < runSeconds)
        events.push_back({.condition = probeName, .onsetSeconds = events.back().onsetSeconds + Seconds(3, 12)(random)});
    return events;
}

Matrix centred(const Matrix& columns) { return columns.rowwise() - columns.colwise().mean(); }

Matrix spanOfConditions(const Design& design) {
    std::vector<int> conditions;
    for (int column = 0; column < design.matrix.cols(); ++column) {
        if (design.roles[column] <= Role::Shape) conditions.push_back(column);
    }
    return orthonormal(centred(design.matrix(Eigen::all, conditions)));
}

} // namespace

ProbedDesigns AddProbe::operator()(StepContext& /*context*/, const Designs& designs, const std::vector<Basis>& bases,
                                   const std::vector<RunTiming>& timings,
                                   const std::vector<ScanSelection>& selections) const {
    std::vector<Matrix> conditions(designs.runs.size());
    std::ranges::transform(designs.runs, conditions.begin(), spanOfConditions);
    std::mt19937_64 random(seed);
    Draw best;
    for (int attempt = 0; attempt < mostDraws && best.sharedVariance > mostSharedVariance; ++attempt) {
        Draw draw{.blockSeconds = inBlocks ? Seconds(10, 30)(random) : 0};
        double shared = 0;
        double total = std::numeric_limits<double>::min();
        for (std::size_t run = 0; run < conditions.size(); ++run) {
            const double runSeconds = timings[run].startOf(selections[run].scans);
            Design alone(selections[run].span());
            addConditions(alone, madeUpEvents(draw.blockSeconds, runSeconds, random), {},
                          selections[run].times(timings[run]));
            draw.runs.emplace_back(alone.matrix.rowwise().sum());
            shared += (conditions[run].transpose() * draw.runs.back()).squaredNorm();
            total += centred(draw.runs.back()).squaredNorm();
        }
        draw.sharedVariance = shared / total;
        if (draw.sharedVariance < best.sharedVariance) best = std::move(draw);
    }

    ProbedDesigns result{.designs = designs, .blockSeconds = best.blockSeconds};
    result.designs.defaultContrasts = {{.name = probeName, .columns = {probeName}, .rows = Matrix::Ones(1, 1)}};
    for (std::size_t run = 0; run < conditions.size(); ++run) {
        const Vector& column = best.runs[run];
        result.designs.runs[run].add(probeName, Role::Task, column);
        result.regressor.conservativeResize(result.regressor.size() + column.size());
        result.regressor.tail(column.size()) =
            bases[run].kept().cwiseProduct(column) - bases[run].q * Vector(bases[run].q.transpose() * column);
    }
    result.regressor.normalize();
    return result;
}

} // namespace boldscope
