#include "app/workflows/null_check.hpp"

#include "app/io/table.hpp"
#include "app/steps/permute.hpp"
#include "app/workflows/first_level.hpp"

#include <fmt/core.h>

namespace boldscope {
namespace {

constexpr double z95 = 1.959964;
constexpr double shortestBlockSeconds = 10;
constexpr double longestBlockSeconds = 30;

Rate meanRate(const Vector& shares) {
    const auto count = static_cast<double>(shares.size());
    const double margin =
        z95 * std::sqrt((shares.array() - shares.mean()).square().sum() / std::max(count - 1, 1.0) / count);
    return {shares.mean(), std::max(shares.mean() - margin, 0.0), shares.mean() + margin};
}

std::string percent(const Rate& rate) {
    return fmt::format("{:.3g}% (95% interval {:.3g} to {:.3g})", 100 * rate.value, 100 * rate.low, 100 * rate.high);
}

} // namespace

Rate rateOf(Index hits, Index trials) {
    const auto n = static_cast<double>(trials);
    const double share = static_cast<double>(hits) / n;
    const double centre = (share + z95 * z95 / (2 * n)) / (1 + z95 * z95 / n);
    const double margin = z95 * std::sqrt(share * (1 - share) / n + z95 * z95 / (4 * n * n)) / (1 + z95 * z95 / n);
    return {share, hits == 0 ? 0 : centre - margin, centre + margin};
}

std::string NullCheck::summary() const {
    return fmt::format("{} made-up designs, tested {}\nDesigns with a false positive: {}\nVoxels at p < 0.05: "
                       "{}\nVoxels at p < 0.001: {}\n",
                       designs.rows(), last->maps[0].thresholded->wording, percent(anySurvivor), percent(voxelsAt05),
                       percent(voxelsAt001));
}

std::string NullCheck::table() const {
    return formatTable({"block_seconds", "share_p05", "share_p001", "surviving_voxels"}, designs);
}

NullCheck nullCheck(Executor& executor, Settings settings, int designs, const Monitor& monitor) {
    Probe probe;
    Workflow probing = firstLevelWorkflow();
    probing.wire = [&](Executor& running, const Request& request) {
        return std::make_shared<FirstLevel>(wireFirstLevel(running, request, probe));
    };
    settings.command = probing.command;
    settings.edit<ModelContrasts>() = {.tContrasts = {fmt::format("made-up=\"{}\"", probeName)}};
    std::mt19937_64 random(settings.of<PermutationOptions>().seed);
    const auto uniform = [&] { return static_cast<double>(random() >> 11) * 0x1p-53; };
    NullCheck check{Matrix(designs, 4)};
    for (int design = 0; design < designs; ++design) {
        const double block = std::lerp(shortestBlockSeconds, longestBlockSeconds, uniform());
        probe = {.blockSeconds = block, .startSeconds = 2 * block * uniform()};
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
        check.designs.row(design) << block, shareAt(0.05), shareAt(0.001),
            static_cast<double>(result.thresholded->survivors);
    }
    check.anySurvivor = rateOf((check.designs.col(3).array() > 0).count(), designs);
    check.voxelsAt05 = meanRate(check.designs.col(1));
    check.voxelsAt001 = meanRate(check.designs.col(2));
    return check;
}

} // namespace boldscope
