#include "app/report/export.hpp"

#include "app/io/contrast_parser.hpp"
#include "app/io/gzip.hpp"
#include "app/io/output_folder.hpp"
#include "app/io/table.hpp"
#include "app/io/transforms.hpp"
#include "app/report/anatomy_files.hpp"
#include "app/report/html.hpp"
#include "app/report/manifest.hpp"
#include "app/report/tables.hpp"
#include "app/report/transient_times.hpp"
#include "app/steps/read_statistic.hpp"
#include "app/study/bids_name.hpp"
#include "app/workflows/anatomy.hpp"
#include "app/workflows/modelled_series.hpp"
#include "app/workflows/realign.hpp"
#include "app/workflows/threshold.hpp"
#include "compute/core/error.hpp"
#include "compute/core/parallel.hpp"

#include <nlohmann/json.hpp>
#include <ranges>

namespace boldscope {
namespace {

std::vector<float> clusterLabels(const Thresholded& thresholded) {
    return {thresholded.labels.begin(), thresholded.labels.end()};
}

/// Says whether two stems name the same data, but for runs that were added or taken away.
bool sameData(const std::string& stem, const std::string& other) {
    return stem == other || BidsName(stem).without({"run"}).text() == other ||
           BidsName(other).without({"run"}).text() == stem;
}

/// Returns what the names of each run's own files start with.
std::vector<std::string> runStems(const Inputs& inputs) {
    if (inputs.runs.size() == 1) return {inputs.stem};
    std::vector<std::string> names;
    for (const Run& run : inputs.runs) names.push_back(BidsName(stemOf(run.files[0])).without({"bold", "desc"}).text());
    std::vector<std::string> stems = names;
    for (std::size_t run = 0; run < stems.size(); ++run) {
        if (std::ranges::count(names, names[run]) > 1) stems[run] += fmt::format("_run-{}", run + 1);
    }
    return stems;
}

/// Gathers the tasks that make an analysis's files, and runs them side by side.
class Writer {
public:
    Writer(const Analysis& analysis, const ExportOptions& options)
        : analysis_(analysis), options_(options), folder_(options.folder), stem_(analysis.inputs->stem),
          runStems_(runStems(*analysis.inputs)) {}

    void text(const std::string& name, std::function<std::string()> make) {
        tasks_.emplace_back([this, name, make = std::move(make)] { folder_.add(name, make()); });
    }

    void addMaps() {
        std::vector<std::string> names;
        for (const ThresholdedMap& result : analysis_.maps) names.push_back(result.map->name);
        const auto labels = fileLabels(names);
        std::optional<Space> spaceOfMask;
        for (std::size_t index = 0; index < labels.size(); ++index) {
            const ThresholdedMap& result = analysis_.maps[index];
            std::string stem = stem_;
            if (const auto* anatomy = analysis_.part<Anatomy>(); result.isNormalised() && anatomy->standard)
                stem = BidsName(stem).without({"space", "res"}).text() + "_space-" + (*anatomy->standard)->label;
            const Space& space = result.domain->geometry.space;
            if (std::exchange(spaceOfMask, space) != space)
                image(stem + "_mask", result, std::vector<float>(result.domain->size(), 1),
                      {.description = "mask", .isMask = true});
            if (result.isTransients()) addTransients(stem + "_desc-transient", result, *analysis_.part<PreparedRuns>());
            else if (analysis_.part<GivenMap>() == nullptr) addStatistics(stem += "_contrast-" + labels[index], result);
            addThresholded(stem, result);
        }
    }

    void add(const ModelledSeries& modelled) {
        for (std::size_t run = 0; run < runStems_.size(); ++run)
            text(runStems_[run] + "_design.tsv", [&modelled, run] { return designTable(modelled.designs->runs[run]); });
    }

    void add(const PreparedRuns& runs) {
        for (std::size_t run = 0; run < runStems_.size(); ++run) {
            text(runStems_[run] + "_desc-confounds_timeseries.tsv", [&runs, run] { return confoundsTable(runs, run); });
            if (!runs.motion->applied()) continue;
            text(runStems_[run] + "_transforms.tsv",
                 [&runs, run] { return formatTransforms(runs.motion->transforms(run)); });
        }
    }

    void add(const RealignedRuns& runs) {
        const auto backend = runs.provenance.makeBackend();
        for (std::size_t run = 0; run < runStems_.size(); ++run) {
            const std::string name = runStems_[run] + "_desc-realigned_bold";
            NiftiHeader header = runs.motion->grid;
            header.trSeconds = runs.timings[run].trSeconds;
            addScans(name, header, backend->download(runs.resampled[run].scans));
            // The slices are still to be timed, so what the sidecar says of them goes along.
            auto sidecar = nlohmann::json::parse(runs.sidecars[run].json);
            if (const auto given = runs.settings.of<TimeScans>().trSeconds) sidecar["RepetitionTime"] = *given;
            if (!sidecar.empty()) text(name + ".json", [sidecar] { return sidecar.dump(1); });
        }
    }

    void add(const Anatomy& /*anatomy*/) {
        for (const PendingFile& file : anatomyFilesOf(analysis_))
            text(file.name + (file.isImage ? extension() : ""), file.make);
    }

    template <class... Parts> void addParts() {
        const auto addIfThere = [this](const auto* part) {
            if (part != nullptr) add(*part);
        };
        (addIfThere(analysis_.part<Parts>()), ...);
    }

    Facts commit(const Settings& settings, const std::string& kind) {
        const EarlierResults earlier = earlierResults(kind);
        parallelFor(std::ssize(tasks_), [&](Index task) { tasks_[task](); });
        const SavedAnalysis saved{.settings = settings,
                                  .view = options_.view,
                                  .kind = kind,
                                  .stem = stem_,
                                  .outputs = std::views::keys(folder_.files()) | std::ranges::to<std::vector>(),
                                  .checksums = folder_.files()};
        const std::string manifest = formatManifest(analysis_, saved, folder_.path());
        if (options_.lastChance) options_.lastChance();
        const Path kept = folder_.commit(manifest, earlier, inputFilesOf(analysis_));
        if (kept.empty()) return {};
        const char* why =
            earlier.ofOtherInputs ? "they were made from other inputs" : "some were edited, or are not made again";
        return {{"Earlier results", "are kept in " + kept.string(), why, true}};
    }

private:
    EarlierResults earlierResults(const std::string& kind) const {
        const Path manifest = folder_.path() / manifestName;
        if (!std::filesystem::exists(manifest)) {
            // What a killed analysis left is a mixture of two, and is all set aside.
            if (!std::filesystem::exists(folder_.interruptedManifest())) return {};
            return {.names = readManifest(folder_.interruptedManifest()).outputs};
        }
        const SavedAnalysis before = readManifest(manifest);
        if (!before.outputs.empty() && (before.kind != kind || !sameData(before.stem, stem_))) {
            refuse("{} holds the results of another analysis ({} of {}); choose another folder with --out",
                   folder_.path().string(), before.kind, before.stem);
        }
        const auto read = analysis_.provenance.sources->files();
        const auto isReadAgain = [&](const SavedInput& input) {
            return std::ranges::contains(read, input.checksum, &FileRecord::checksum);
        };
        return {.names = before.outputs,
                .checksums = before.checksums,
                .ofOtherInputs = !std::ranges::all_of(before.inputs, isReadAgain)};
    }

    std::string extension() const { return options_.compressed ? ".nii.gz" : ".nii"; }

    void image(const std::string& name, const ThresholdedMap& like, std::vector<float> values, NiftiContent content) {
        text(name + extension(), [&like, values = std::move(values), content = std::move(content)] {
            return encodeNifti(like.header, like.domain->unpack(values, content.isP ? 1 : 0).values, content);
        });
    }

    void addStatistics(const std::string& stem, const ThresholdedMap& result) {
        const StatMap& map = *result.map;
        const bool isF = map.distribution.kind == StatisticKind::F;
        const std::string unit = result.inPercent ? "percent signal change" : "raw units";
        image(stem + "_stat-z_statmap", result, map.z,
              {.description = (isF ? zOfFDescription : "") + map.name, .distribution = Distribution{}});
        image(stem + (isF ? "_stat-F_statmap" : "_stat-t_statmap"), result, map.statistic,
              {.description = map.name, .distribution = map.distribution});
        if (isF) return;
        image(stem + "_stat-effect_statmap", result, map.effect, {.description = "effect, " + unit});
        image(stem + "_stat-variance_statmap", result, map.variance,
              {.description = "variance of the effect, " + unit + " squared"});
    }

    void addTransients(const std::string& stem, const ThresholdedMap& result, const PreparedRuns& runs) {
        const Transients& transients = result.search->transients;
        const auto seconds = searchedScanSeconds(runs);
        const auto [onsets, durations] = transientTimes(runs, transients);
        image(stem + "_stat-score_statmap", result, transients.score,
              {.description = "best boxcar, standard deviations"});
        image(stem + "_stat-onset_statmap", result, onsets, {.description = "onset, seconds"});
        image(stem + "_stat-duration_statmap", result, durations, {.description = "duration, seconds"});
        image(stem + "_stat-p_statmap", result, transients.p,
              {.description = "p, corrected for the search in time", .isP = true});
        Matrix counts(seconds.size(), 2);
        counts << Vector::Map(seconds.data(), counts.rows()),
            Vector::Map(transientCounts(result).data(), counts.rows());
        text(stem + "_timeseries.tsv", [counts] { return formatTable({"seconds", "voxels"}, counts); });
    }

    void addThresholded(const std::string& stem, const ThresholdedMap& result) {
        const Thresholded& thresholded = *result.thresholded;
        std::vector<float> surviving(result.map->z.size());
        std::ranges::transform(result.map->z, thresholded.labels, surviving.begin(),
                               [](float z, int label) { return label > 0 ? z : 0; });
        image(stem + "_desc-thresholded_stat-z_statmap", result, std::move(surviving),
              {.description = thresholded.legend, .distribution = Distribution{}});
        image(stem + "_desc-clusters_dseg", result, clusterLabels(thresholded),
              {.description = "clusters", .isLabels = true});
        text(stem + "_clusters.tsv", [&result] { return formatTable(clusterTable(result)); });
        if (!result.permutation) return;
        const std::string method = methodNames.at(static_cast<std::size_t>(thresholded.threshold.method));
        image(fmt::format("{}_desc-{}_stat-pfwe_statmap", stem, method.substr(method.find('-') + 1)), result,
              result.permutation->familywiseP, {.description = "familywise p", .isP = true});
    }

    /// A run is written in pieces, so that it is never in memory twice. Large ones give all threads a share to
    /// compress.
    void addScans(const std::string& name, const NiftiHeader& header, const Buffer<float>& scans) {
        const Index pieceBytes = options_.compressed ? 32 << 20 : 1 << 20;
        tasks_.emplace_back([this, name, header, scans, each = divideUp(pieceBytes, scans.pitch())] {
            folder_.add(name + extension(), 1 + divideUp(scans.rows, each), [&](std::size_t piece) {
                const Index first = (static_cast<Index>(piece) - 1) * each;
                const NiftiContent content{.description = "realigned"};
                return piece == 0 ? encodeNiftiHeader(header, scans.rows, content)
                                  : encodeVoxels(scans.slice(first, std::min(each, scans.rows - first)), content);
            });
        });
    }

    const Analysis& analysis_;
    const ExportOptions& options_;
    OutputFolder folder_;
    std::string stem_;
    std::vector<std::string> runStems_;
    std::vector<std::function<void()>> tasks_;
};

} // namespace

Facts exportAnalysis(const Analysis& analysis, const ExportOptions& options) {
    if (const auto* anatomy = analysis.part<Anatomy>(); anatomy != nullptr && !anatomy->failure().empty())
        throw InputError(anatomy->failure(), "anat-start");
    Writer writer(analysis, options);
    writer.addParts<RealignedRuns, PreparedRuns, ModelledSeries, Anatomy>();
    writer.addMaps();
    writer.text("timings.json", [&] { return formatTimings(analysis.provenance); });
    if (options.report) writer.text("report.html", [&] { return formatReport(analysis); });
    return writer.commit(analysis.settings, analysis.settings.command);
}

void exportNullCheck(const Analysis& last, const Settings& settings, const std::string& table,
                     const ExportOptions& options) {
    Writer writer(last, options);
    writer.text(last.inputs->stem + "_nullcheck.tsv", [&] { return table; });
    writer.commit(settings, "null-check");
}

std::string clusterMaskFile(const ThresholdedMap& result, int cluster, bool compressed) {
    auto values = clusterLabels(*result.thresholded);
    for (float& value : values) value = value == static_cast<float>(cluster) ? 1 : 0;
    const auto bytes =
        encodeNifti(result.header, result.domain->unpack(values).values, {.description = "cluster", .isMask = true});
    return compressed ? gzipped(bytes) : bytes;
}

} // namespace boldscope
