#include "app/workflows/null_check.hpp"

#include "app/io/table.hpp"
#include "app/steps/add_probe.hpp"
#include "app/steps/permute.hpp"
#include "app/workflows/first_level.hpp"

#include <fmt/core.h>

namespace boldscope {
namespace {

constexpr double z95 = 1.959964;
/// The likeness of the designs is measured on this many at most.
constexpr Index mostCompared = 200;

Rate meanRate(const Vector& shares, double independent) {
    const double variance = (shares.array() - shares.mean()).square().sum() / static_cast<double>(shares.size() - 1);
    const double margin = z95 * std::sqrt(variance / independent);
    return {shares.mean(), std::max(shares.mean() - margin, 0.0), shares.mean() + margin};
}

/// Two-sided outcomes of regressors that correlate by r correlate by at most r² (Gebelein 1941, ZAMM 21:364). That
/// bounds how much the designs' sharing one data set widens the spread of their mean.
double independentAmong(Index designs, const Matrix& regressors) {
    const auto compared = static_cast<double>(regressors.cols());
    const double likeness =
        (Matrix(regressors.transpose() * regressors).squaredNorm() - compared) / (compared * (compared - 1));
    return static_cast<double>(designs) / (1 + static_cast<double>(designs - 1) * std::max(likeness, 0.0));
}

std::string percent(const Rate& rate) {
    return fmt::format("{:.3g}% (95% interval {:.3g} to {:.3g})", 100 * rate.value, 100 * rate.low, 100 * rate.high);
}

} // namespace

Rate rateOf(double share, double trials) {
    const double centre = (share + z95 * z95 / (2 * trials)) / (1 + z95 * z95 / trials);
    const double margin =
        z95 * std::sqrt(share * (1 - share) / trials + z95 * z95 / (4 * trials * trials)) / (1 + z95 * z95 / trials);
    return {share, share == 0 ? 0 : centre - margin, centre + margin};
}

std::string NullCheck::summary() const {
    const Eigen::ArrayXd found = (designs.col(3).array() > 0).cast<double>();
    const Eigen::ArrayXd inBlocks = (designs.col(0).array() > 0).cast<double>();
    return fmt::format(
        "{} made-up designs, tested {}\nDesigns with a false positive: {}\n"
        "Of these, {} of {} with blocks, and {} of {} with events\nVoxels at p < 0.05: {}\n"
        "Voxels at p < 0.001: {}\nThe designs share one data set, so the intervals count them as {:.0f}\n",
        designs.rows(), last->maps[0].thresholded->wording, percent(anySurvivor), (found * inBlocks).sum(),
        inBlocks.sum(), (found * (1 - inBlocks)).sum(), (1 - inBlocks).sum(), percent(voxelsAt05), percent(voxelsAt001),
        independentDesigns);
}

std::string NullCheck::table() const {
    return formatTable({"block_seconds", "share_p05", "share_p001", "surviving_voxels"}, designs);
}

NullCheck nullCheck(Executor& executor, Settings settings, int designs, const Monitor& monitor) {
    assert(designs >= 2);
    AddProbe probe;
    Node<ProbedDesigns> probed;
    Workflow probing = firstLevelWorkflow();
    probing.wire = [&](Executor& running, const Request& request) {
        const auto addProbe = [&](const PreparedRuns& runs, const Node<Designs>& real) {
            probed = running.make(probe, real, running.make(FindBases{}, real), runs.timings, runs.selections);
            return probed.member(&ProbedDesigns::designs);
        };
        return std::make_shared<FirstLevel>(wireFirstLevel(running, request, addProbe));
    };
    settings.command = probing.command;
    settings.edit<ModelContrasts>() = {};
    std::mt19937_64 random(settings.of<PermutationOptions>().seed);
    NullCheck check{Matrix(designs, 4)};
    Matrix regressors;
    for (int design = 0; design < designs; ++design) {
        probe = {.inBlocks = design % 2 == 0, .seed = random()};
        const auto progress = [&](const std::string&, double) {
            if (monitor.progress) monitor.progress(FitRun::label, static_cast<double>(design) / designs);
        };
        check.last = probing.run(executor, {settings}, {.stop = monitor.stop, .progress = progress});
        const ThresholdedMap& result = check.last->maps[0];
        const Threshold& threshold = result.thresholded->threshold;
        const auto shareAt = [&](double p) {
            const double critical = threshold.zOfLevel(p);
            return static_cast<double>(std::ranges::count_if(
                       result.map->z, [&](float z) { return threshold.directed(z) > critical; })) /
                   static_cast<double>(result.map->z.size());
        };
        check.designs.row(design) << probed->blockSeconds, shareAt(0.05), shareAt(0.001),
            static_cast<double>(result.thresholded->survivors);
        regressors.conservativeResizeLike(
            Matrix::Zero(probed->regressor.size(), std::min<Index>(designs, mostCompared)));
        if (design < regressors.cols()) regressors.col(design) = probed->regressor;
    }
    check.independentDesigns = independentAmong(designs, regressors);
    check.anySurvivor = rateOf((check.designs.col(3).array() > 0).cast<double>().mean(), check.independentDesigns);
    check.voxelsAt05 = meanRate(check.designs.col(1), check.independentDesigns);
    check.voxelsAt001 = meanRate(check.designs.col(2), check.independentDesigns);
    return check;
}

} // namespace boldscope
