#include "app/analysis/pipeline_pass.hpp"
#include "app/analysis/stat_map_input.hpp"
#include "compute/core/error.hpp"

// The stages that take inputs to the series that are fitted.
namespace boldscope {

void Pipeline::Pass::model(const Made<Designs>& designs) {
    designs_ = designs;
    results_.designs = designs.value;
    if (settings_.job == Job::Analyze && pipeline_.use_ == Use::Once && designs->defaultContrasts.empty() &&
        settings_.designs.empty()) {
        if (!settings_.events.empty()) throw InputError(settings_.events[0] + ": has no events", "events");
        throw InputError(loaded_->runs[0].files[0].string() +
                             ": no events were found for it; give them with --events, or a matrix with --design",
                         "events");
    }
    results_.modelled = stage(Stage::Model, "", std::pair(designs.number, settings_.job), [&] {
                            return modelDesigns(*designs, settings_);
                        }).value;
}

void Pipeline::Pass::preprocess() {
    const bool once = pipeline_.use_ == Use::Once;
    const auto uploaded = keyed(Stage::Motion, "upload", loaded_.number, [&] {
        std::vector<Volumes> runs;
        for (const Run& run : loaded_->runs)
            runs.push_back({run.volumes.geometry, backend().upload(run.volumes.scans)});
        return runs;
    });
    const bool onlyRealigns = settings_.job == Job::Realign;
    const auto motion = stage(Stage::Motion, "", std::pair(uploaded.number, onlyRealigns),
                              [&] { return estimateMotion(backend(), *loaded_, *uploaded, settings_); });
    const auto plans = stage(Stage::Scans, "", motion.number, [&] { return planScans(*loaded_, *motion, settings_); });
    results_.motion = motion.value;
    results_.plans = plans.value;
    if (!onlyRealigns)
        model(stage(Stage::Design, "", std::pair(plans.number, request_.probe),
                    [&] { return designRuns(*loaded_, *plans, settings_, request_.probe); }));

    // Of the plans, the images depend only on these; a change of confounds leaves them alone.
    std::vector<std::vector<int>> kept;
    std::vector<std::tuple<double, double, std::vector<int>>> shifts;
    for (const ScanPlan& plan : plans->runs) {
        kept.push_back(plan.kept);
        if (plan.sliceTimes) shifts.emplace_back(plan.trSeconds, plan.referenceSeconds, plan.kept);
    }
    const auto resampled = stage(Stage::Resample, "", std::pair(motion.number, shifts), [&] {
        std::vector<Volumes> runs;
        for (std::size_t run = 0; run < uploaded->size(); ++run)
            runs.push_back(resampleRun(backend(), (*uploaded)[run], plans->runs[run], *motion, run, once));
        return runs;
    });
    masked_ = stage(Stage::Mask, "", std::pair(resampled.number, kept),
                    [&] { return maskRuns(backend(), *loaded_, *motion, *plans, *resampled, settings_); });
    results_.masked = masked_.value;
    results_.quality = keyed(Stage::Mask, "quality", masked_.number, [&] {
                           std::vector<Quality> runs;
                           for (const Volumes& run : *resampled)
                               runs.push_back(assessQuality(backend(), run, masked_->mask));
                           return runs;
                       }).value;
    if (!once || onlyRealigns) results_.resampled = resampled.value;
    if (onlyRealigns) return;

    series_ = stage(Stage::Smooth, "", masked_.number, [&] {
        const Smoother smoother(backend(), masked_->mask, Point::Constant(settings_.fwhm));
        std::vector<Buffer<float>> runs;
        for (std::size_t run = 0; run < resampled->size(); ++run) {
            const ScanPlan& plan = plans->runs[run];
            const auto& series =
                runs.emplace_back(smoother.fromVolumes((*resampled)[run].scans.part(plan.first(), plan.span()), once));
            for (const int row : plan.censored()) backend().copyRows(series.slice(0, 1), series.slice(row, 1));
        }
        return runs;
    });
    results_.series = series_.value;
}

void Pipeline::Pass::prepareGroup() {
    const Run& maps = loaded_->runs[0];
    model(stage(Stage::Design, "", loaded_.number, [&] { return designGroup(maps, settings_); }));
    masked_ = stage(Stage::Mask, "", loaded_.number, [&] { return maskMaps(maps, settings_); });
    series_ = keyed(Stage::Smooth, "", std::pair(masked_.number, settings_.test == "paired"),
                    [&] { return std::vector{backend().upload(groupSeries(maps, masked_->mask, settings_))}; });
    results_.masked = masked_.value;
    results_.series = series_.value;
}

void Pipeline::Pass::readMap() {
    masked_ = stage(Stage::Mask, "", loaded_.number, [&] { return maskMaps(loaded_->runs[0], settings_); });
    const auto map = stage(Stage::Contrast, "", masked_.number,
                           [&] { return statMapOf(loaded_->runs[0], masked_->mask, settings_); });
    const auto [kind, dof, effectDof] = map->distribution;
    const std::array names{std::string("z"), fmt::format("t({:.6g})", dof),
                           fmt::format("F({:.6g}, {:.6g})", effectDof, dof)};
    addFacts(
        {{"Statistic", names.at(static_cast<std::size_t>(kind)), settings_.stat == "auto" ? "the header" : "--stat"}});
    if (kind == StatisticKind::Z && isZOfF(loaded_->runs[0])) {
        threshold_.sided = Sided::Positive;
        addFacts({{"Tails", "one", "the z values are those of an F test"}});
    }
    results_.masked = masked_.value;
    results_.maps.push_back({map.value, {masked_.value, &masked_->mask}});
    origins_.push_back({0, map.number});
}

} // namespace boldscope
