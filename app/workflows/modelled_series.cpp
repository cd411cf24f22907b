#include "app/workflows/modelled_series.hpp"

#include <numeric>
#include <ranges>

namespace boldscope {

void ModelledSeries::addModel(Executor& executor, const ModelContrasts& step) {
    bases = executor.make(FindBases{}, designs);
    model = executor.make(step, designs, bases);
}

std::vector<std::size_t> ModelledSeries::wantedContrasts(const Request& request) const {
    const auto& contrasts = model->contrasts;
    std::vector<std::size_t> indices(contrasts.size());
    std::iota(indices.begin(), indices.end(), 0);
    if (!request.onlyMap || contrasts.empty()) return indices;
    const auto named = std::ranges::find(contrasts, *request.onlyMap, &Contrast::name);
    return {named == contrasts.end() ? 0 : indices[named - contrasts.begin()]};
}

ParameterTable runModelParameters() {
    return joined({EstimateMotion::table(), TimeScans::table(), MaskOptions::table(), headerParameters(),
                   ReadEvents::table(), GivenDesigns::table(), DesignRuns::table(), ChooseConfounds::table(),
                   SelectScans::table(), SmoothRuns::table(), ComputeOptions::table()});
}

Node<Designs> designRuns(Executor& executor, const Settings& settings, const PreparedRuns& runs) {
    const auto& given = settings.of<GivenDesigns>();
    const auto& reading = settings.of<ReadEvents>();
    std::optional<Node<std::vector<RunEvents>>> events;
    if (given.files.empty()) events = executor.make(reading, runs.inputs, runs.timings);
    else if (!reading.files.empty())
        executor.note({"Not used", "--events", "--design is complete", true, "design", Urgency::Note});
    return executor.make(settings.of<DesignRuns>(), runs.inputs, runs.timings, runs.selections, runs.confounds, events,
                         given);
}

Node<Series> smoothRuns(Executor& executor, const Settings& settings, PreparedRuns& runs) {
    // Raw scans stay well below this, and a Gaussian twice as wide as a voxel gives 0.7.
    constexpr double smoothedCorrelation = 0.6;
    const double correlation =
        std::ranges::max(std::views::transform(*runs.surveys, &ScanSurvey::neighbourCorrelation));
    if (correlation > smoothedCorrelation && settings.of<SmoothRuns>().fwhmMm != 0) {
        executor.note({"Already smoothed?", "if so, smoothing it again blurs the map more than the methods say",
                       fmt::format("the noise of neighbouring voxels correlates by {:.2f}", correlation), true,
                       "fwhm"});
    }
    return executor.make(settings.of<SmoothRuns>(), executor.offer(runs.resampled),
                         runs.mask.member(&AnalysisMask::domain), *runs.selections);
}

} // namespace boldscope
