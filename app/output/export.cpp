#include "app/output/export.hpp"

#include "app/analysis/contrast_parser.hpp"
#include "app/analysis/stat_map_input.hpp"
#include "app/analysis/time_course.hpp"
#include "app/io/gzip.hpp"
#include "app/io/output_folder.hpp"
#include "app/io/table.hpp"
#include "app/io/transforms.hpp"
#include "app/output/manifest.hpp"
#include "app/output/report.hpp"
#include "app/output/tables.hpp"
#include "compute/core/error.hpp"
#include "compute/core/parallel.hpp"

#include <nlohmann/json.hpp>

namespace boldscope {
namespace {

std::vector<float> clusterLabels(const Thresholded& thresholded) {
    return {thresholded.labels.begin(), thresholded.labels.end()};
}

/// The same data, but for runs that were added or taken away.
bool sameData(const std::string& stem, const std::string& other) {
    return stem == other || BidsName(stem).without({"run"}).text() == other ||
           BidsName(other).without({"run"}).text() == stem;
}

/// Gathers the jobs that make an analysis's files, and runs them side by side.
class Writer {
public:
    Writer(const Results& results, const ExportOptions& options, std::string kind)
        : results_(results), options_(options),
          folder_(options.folder), saved_{results.settings, options.view, std::move(kind), results.loaded->stem} {}

    void text(const std::string& name, std::function<std::string()> make) {
        jobs_.emplace_back([this, name, make = std::move(make)] { folder_.add(name, make()); });
    }

    void addMaps() {
        std::vector<std::string> names;
        for (const MapResult& result : results_.maps) names.push_back(result.map->name);
        const auto labels = fileLabels(names);
        const Mask* written = nullptr;
        for (std::size_t index = 0; index < labels.size(); ++index) {
            const MapResult& result = results_.maps[index];
            std::string stem = saved_.stem;
            if (result.mask.get() != &results_.masked->mask)
                stem = BidsName(stem).without({"space", "res"}).text() + "_space-" + templateSpaceLabel;
            if (result.mask.get() != written)
                image(stem + "_mask", *result.mask, std::vector<float>(result.mask->size(), 1),
                      {.description = "mask", .isMask = true});
            written = result.mask.get();
            if (result.isTransients()) addTransients(stem + "_desc-transient", result);
            else if (results_.settings.job != Job::Threshold)
                addStatistics(stem += "_contrast-" + labels[index], result);
            addThresholded(stem, result);
        }
    }

    void addRuns(Backend& backend) {
        std::vector<std::string> stems;
        for (const Run& run : results_.loaded->runs) {
            stems.push_back(results_.loaded->runs.size() == 1
                                ? saved_.stem
                                : BidsName(stemOf(run.files[0])).without({"bold", "desc"}).text());
        }
        for (std::size_t run = 0; run < stems.size(); ++run) {
            const std::string stem =
                std::ranges::count(stems, stems[run]) > 1 ? fmt::format("{}_run-{}", stems[run], run + 1) : stems[run];
            if (results_.designs)
                text(stem + "_design.tsv", [this, run] { return designTable(results_.designs->runs[run]); });
            if (!results_.plans) continue;
            text(stem + "_desc-confounds_timeseries.tsv", [this, run] { return confoundsTable(results_, run); });
            if (!results_.motion->applied()) continue;
            text(stem + "_transforms.tsv", [this, run] {
                return formatTransforms(results_.motion->transforms(run, allScans(results_.plans->runs[run].scans())));
            });
            if (results_.settings.job == Job::Realign) addRealigned(stem + "_desc-realigned_bold", run, backend);
        }
        const auto transform = [&](const std::string& to, const Transform& toRun) {
            text(fmt::format("{}_from-boldref_to-{}_mode-image_xfm.txt", saved_.stem, to),
                 [toRun] { return formatItkTransform(toRun); });
        };
        const Anatomy* anatomy = results_.anatomy.get();
        if (anatomy == nullptr) return;
        if (anatomy->t1ToRun) transform("T1w", *anatomy->t1ToRun);
        if (anatomy->normalised) transform(templateSpaceLabel, anatomy->templateToRun);
        text(saved_.stem + "_boldref" + extension(),
             [this] { return encodeNifti(results_.motion->grid, results_.masked->mean->values, {"mean"}); });
    }

    Facts commit(const Settings& settings) {
        std::vector<std::string> replaced;
        if (const Path earlier = folder_.path() / manifestName; std::filesystem::exists(earlier)) {
            const SavedAnalysis before = readManifest(earlier);
            if (!before.outputs.empty() && (before.kind != saved_.kind || !sameData(before.stem, saved_.stem))) {
                refuse("{} holds the results of another analysis ({} of {}); choose another folder with --out",
                       folder_.path().string(), before.kind, before.stem);
            }
            replaced = before.outputs;
            replaced.emplace_back(manifestName);
        }
        jobs_.insert(jobs_.begin(), [this] { saved_.inputs = fingerprintsOf(results_); });
        parallelFor(std::ssize(jobs_), [&](Index job) { jobs_[job](); });
        saved_.settings = settings;
        saved_.outputs = folder_.names();
        folder_.add(manifestName, formatManifest(results_, saved_, folder_.path()));
        if (options_.lastChance) options_.lastChance();
        const Path kept = folder_.commit(replaced, inputFilesOf(results_));
        return kept.empty() ? Facts{}
                            : Facts{{"Earlier results", "are kept in " + kept.string(),
                                     "some were edited, or are not made again", true}};
    }

private:
    std::string extension() const { return options_.compressed ? ".nii.gz" : ".nii"; }

    void image(const std::string& name, const Mask& mask, std::vector<float> values, NiftiContent content) {
        text(name + extension(), [this, &mask, values = std::move(values), content = std::move(content)] {
            return encodeNifti(results_.headerFor(mask), mask.unpack(values, content.isP ? 1 : 0).values, content);
        });
    }

    void addStatistics(const std::string& stem, const MapResult& result) {
        const StatMap& map = *result.map;
        const std::string unit = results_.masked->hasBaseline ? "percent signal change" : "raw units";
        image(stem + "_stat-z_statmap", *result.mask, map.z,
              {(map.effect.empty() ? zOfFDescription : "") + map.name, Distribution{}});
        image(stem + (map.effect.empty() ? "_stat-F_statmap" : "_stat-t_statmap"), *result.mask, map.statistic,
              {map.name, map.distribution});
        if (map.effect.empty()) return;
        image(stem + "_stat-effect_statmap", *result.mask, map.effect, {"effect, " + unit});
        image(stem + "_stat-variance_statmap", *result.mask, map.variance,
              {"variance of the effect, " + unit + " squared"});
    }

    void addTransients(const std::string& stem, const MapResult& result) {
        const Transients& transients = *results_.transients;
        const auto seconds = searchedScanSeconds(results_);
        const auto [onset, duration] = transientSeconds(results_);
        image(stem + "_stat-score_statmap", *result.mask, transients.score, {"best boxcar, standard deviations"});
        image(stem + "_stat-onset_statmap", *result.mask, onset, {"onset, seconds"});
        image(stem + "_stat-duration_statmap", *result.mask, duration, {"duration, seconds"});
        image(stem + "_stat-p_statmap", *result.mask, transients.p,
              {.description = "p, corrected for the search in time", .isP = true});
        Matrix counts(seconds.size(), 2);
        counts << Vector::Map(seconds.data(), counts.rows()),
            Vector::Map(transientCounts(transients, *result.thresholded, counts.rows()).data(), counts.rows());
        text(stem + "_timeseries.tsv", [counts] { return formatTable({"seconds", "voxels"}, counts); });
    }

    void addThresholded(const std::string& stem, const MapResult& result) {
        const Thresholded& thresholded = *result.thresholded;
        std::vector<float> surviving(result.map->z.size());
        std::ranges::transform(result.map->z, thresholded.labels, surviving.begin(),
                               [](float z, int label) { return label > 0 ? z : 0; });
        image(stem + "_desc-thresholded_stat-z_statmap", *result.mask, std::move(surviving),
              {thresholded.legend, Distribution{}});
        image(stem + "_desc-clusters_dseg", *result.mask, clusterLabels(thresholded),
              {.description = "clusters", .isLabels = true});
        text(stem + "_clusters.tsv", [this, &result] { return formatTable(clusterTable(results_, result)); });
        if (!result.permutation) return;
        const std::string method = methodNames.at(static_cast<std::size_t>(thresholded.threshold.method));
        image(fmt::format("{}_desc-{}_stat-pfwe_statmap", stem, method.substr(method.find('-') + 1)), *result.mask,
              result.permutation->familywiseP, {.description = "familywise p", .isP = true});
    }

    void addRealigned(const std::string& name, std::size_t run, Backend& backend) {
        NiftiHeader header = results_.motion->grid;
        header.trSeconds = results_.plans->runs[run].trSeconds;
        jobs_.emplace_back([this, name, header, scans = backend.download((*results_.resampled)[run].scans)] {
            const Index each = divideUp(options_.compressed ? 32 << 20 : 1 << 20, scans.pitch());
            folder_.add(name + extension(), 1 + divideUp(scans.rows, each), [&](std::size_t piece) {
                const Index first = (static_cast<Index>(piece) - 1) * each;
                const NiftiContent content{"realigned"};
                return piece == 0 ? encodeNiftiHeader(header, scans.rows, content)
                                  : encodeVoxels(scans.slice(first, std::min(each, scans.rows - first)), content);
            });
        });
        // The slices are still to be timed, so what the sidecar says of them goes along.
        auto sidecar = nlohmann::json::parse(results_.loaded->runs[run].sidecar.json);
        if (results_.settings.tr) sidecar["RepetitionTime"] = *results_.settings.tr;
        if (!sidecar.empty()) text(name + ".json", [sidecar] { return sidecar.dump(1); });
    }

    const Results& results_;
    const ExportOptions& options_;
    OutputFolder folder_;
    SavedAnalysis saved_;
    std::vector<std::function<void()>> jobs_;
};

} // namespace

Facts exportResults(const Results& results, Backend& backend, const ExportOptions& options) {
    if (results.anatomy && !results.anatomy->failure.empty()) throw InputError(results.anatomy->failure, "anat-start");
    Writer writer(results, options, commandNames.at(static_cast<std::size_t>(results.settings.job)));
    writer.addRuns(backend);
    writer.addMaps();
    writer.text("timings.json", [&] { return formatTimings(results); });
    if (options.report) writer.text("report.html", [&] { return formatReport(results); });
    return writer.commit(results.settings);
}

void exportNullCheck(const Results& last, const Settings& settings, const std::string& table,
                     const ExportOptions& options) {
    Writer writer(last, options, "null-check");
    writer.text(last.loaded->stem + "_nullcheck.tsv", [&] { return table; });
    writer.commit(settings);
}

std::string clusterMaskFile(const Results& results, const MapResult& result, int cluster, bool compressed) {
    auto values = clusterLabels(*result.thresholded);
    for (float& value : values) value = value == static_cast<float>(cluster) ? 1 : 0;
    const auto bytes = encodeNifti(results.headerFor(*result.mask), result.mask->unpack(values).values,
                                   {.description = "cluster", .isMask = true});
    return compressed ? gzipped(bytes) : bytes;
}

} // namespace boldscope
