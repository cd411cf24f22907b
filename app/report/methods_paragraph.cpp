#include "app/report/methods_paragraph.hpp"

#include "app/report/manifest.hpp"
#include "app/workflows/anatomy.hpp"
#include "app/workflows/catalogue.hpp"
#include "app/workflows/group.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

namespace boldscope {
namespace {

std::string correctionsOf(const PreparedRuns& runs) {
    std::string text;
    if (runs.timings[0].sliceTimes) {
        text += fmt::format("Slices were shifted to {:.3g} s into each scan by windowed sinc interpolation. ",
                            runs.timings[0].referenceSeconds);
    }
    if (runs.motion->applied())
        text += "Scans were realigned rigidly by local phase (Eklund, Andersson and Knutsson 2010) and resampled once "
                "by cubic B-splines. ";
    return text;
}

std::string seriesOf(const PreparedRuns& runs) {
    std::string text;
    Index unused = 0;
    Index damaged = 0;
    for (const ScanSelection& run : *runs.selections) {
        unused += run.scans - std::ssize(run.kept) - run.damaged;
        damaged += run.damaged;
    }
    if (damaged > 0) text += fmt::format("{} scans were found to be damaged, and were censored. ", damaged);
    if (const auto limit = runs.settings.of<SelectScans>().censorAboveMm) {
        text += fmt::format("Leading non-steady scans and scans with a framewise displacement (Power et al. 2012) over "
                            "{} mm were left out, {} in all. ",
                            *limit, unused);
    } else if (unused > 0) {
        text += fmt::format("{} leading scans were left out. ", unused);
    }
    if (const double fwhm = runs.settings.of<SmoothRuns>().fwhmOn(runs.mask->domain.geometry); fwhm > 0)
        text += fmt::format("The data were smoothed with a Gaussian of {} mm FWHM, normalised within the mask. ", fwhm);
    return text;
}

std::string noiseModelOf(const NoiseModel& noise) {
    if (noise.kind == NoiseKind::White) return "It was fitted by ordinary least squares. ";
    if (noise.kind == NoiseKind::Ar1)
        return "Noise was modelled per voxel as AR(1), from bias-corrected autocorrelations (Worsley et al. 2002). ";
    return fmt::format(
        "Each run was whitened by one AR({}) filter, from the mask's mean bias-corrected autocorrelation (Worsley et "
        "al. 2002). The variance of each voxel's effect was estimated from its residuals' autocovariance, weighted by "
        "that of the contrast's regressor under a Parzen window of {} lags, with matching effective degrees of "
        "freedom (Satterthwaite 1946). ",
        noise.order, noise.bandLags);
}

std::string modelOfRuns(const PreparedRuns& runs, const ModelledSeries& modelled) {
    const Settings& settings = runs.settings;
    std::string text = "A general linear model ";
    if (settings.of<GivenDesigns>().files.empty()) {
        const auto& design = settings.of<DesignRuns>();
        const auto& modulators = settings.of<ReadEvents>().modulators;
        const auto& confounds = runs.confounds[0].regressors.names;
        text +=
            fmt::format("held the conditions under the response model \"{}\"", parameterNamed("hrf").read(settings)[0]);
        if (design.hrfDelaySeconds != 0) text += fmt::format(" shifted by {} s", design.hrfDelaySeconds);
        if (!modulators.empty()) text += fmt::format(", modulators ({})", fmt::join(modulators, ", "));
        if (!confounds.empty())
            text += fmt::format(", {} confounds ({})", confounds.size(), fmt::join(confounds, ", "));
        if (design.cutoffSeconds() > 0)
            text += fmt::format(", cosines for drift slower than {} s", design.cutoffSeconds());
        text += " and a constant. ";
    } else {
        text += "was fitted with a supplied design matrix. ";
    }
    text += noiseModelOf(modelled.fits[0]->noise);
    if (runs.count() > 1)
        text += fmt::format("The {} runs were fitted apart and combined by fixed effects. ", runs.count());
    if (runs.mask->hasBaseline) text += "Effects are in percent of each voxel's mean. ";
    return text;
}

std::string modelOfGroup(const GroupAnalysis& group) {
    const bool supplied = !group.settings.of<GivenDesigns>().files.empty();
    std::string text = fmt::format(
        "{} maps entered a general linear model ({}) with the columns {}, fitted by ordinary least squares. ",
        group.inputs->runs[0].scans(), supplied ? "supplied design" : group.settings.of<DesignGroup>().testName(),
        fmt::join(group.designs->runs[0].names, ", "));
    const auto anyTest = [&](const auto& has) {
        return std::ranges::any_of(group.structures, [&](const auto& structure) { return has(*structure); });
    };
    if (anyTest(std::mem_fn(&SubjectStructure::hasUnequalVariances)))
        text += "Each group had its own variance, and each voxel its own degrees of freedom (Welch 1947), at most the "
                "median of the map. ";
    const bool shuffled = !group.maps.empty() && group.maps[0].permutation;
    if (shuffled && anyTest([](const SubjectStructure& structure) { return !structure.blocks.empty(); }))
        text += fmt::format("Shuffles were restricted by {} exchangeability blocks. ", countOf(group.designs->blocks));
    return text;
}

std::string registrationsOf(const Anatomy& anatomy, const OutputSpace& options) {
    std::string text;
    if (anatomy.goodT1() != nullptr)
        text += "The mean image was registered rigidly to the subject's T1 by local phase, ignoring polarity. ";
    const std::string name = anatomy.standard ? (*anatomy.standard)->label : "";
    const std::string standard = name == standardLabel ? "the ICBM 152 2009a symmetric template (Fonov et al. 2011)"
                                                       : fmt::format("a template in {} space", name);
    if (anatomy.subject && anatomy.subject->tissues) {
        text += fmt::format(
            "The T1's brain was extracted, and registered to {}, affinely and then by a diffeomorphic warp that "
            "maximised local correlation on grids of 4, 2 and 1 mm{}. ",
            standard, anatomy.subject->lesion ? ", with the lesion left out" : "");
    } else if (anatomy.inTemplate) {
        text += fmt::format("The mean image was registered to {}, affinely and then by a coarse diffeomorphic warp. ",
                            standard);
    }
    if (anatomy.normalisation) {
        text += fmt::format(
            "Effects were resampled to the template at {} mm, and their variances follow from the residuals "
            "resampled likewise. ",
            options.spacingMm);
    }
    return text;
}

std::string inferenceOf(const ThresholdedMap& result) {
    const Method method = result.thresholded->threshold.method;
    std::string text = "Maps were thresholded " + result.thresholded->wording;
    if (method == Method::Fdr) text += " (Benjamini and Hochberg 1995)";
    if (method == Method::RandomField) text += " (Worsley et al. 1996)";
    if (method == Method::PermTfce) text += " (Smith and Nichols 2009)";
    if (result.permutation)
        text += fmt::format(", with {} shuffles (Winkler et al. 2014)", result.permutation->null.maxima.size() + 1);
    return text +
           fmt::format(", and clusters were formed with {}-connectivity.", result.thresholded->threshold.connectivity);
}

} // namespace

std::string methodsParagraph(const Analysis& analysis) {
    std::string text = fmt::format("Data were analysed with Boldscope {}. ", programVersion);
    const auto* modelled = analysis.part<ModelledSeries>();
    if (const auto* runs = analysis.part<PreparedRuns>()) {
        text += correctionsOf(*runs);
        if (modelled != nullptr) text += seriesOf(*runs);
        if (modelled != nullptr && !modelled->fits.empty()) text += modelOfRuns(*runs, *modelled);
    }
    if (const auto* group = analysis.part<GroupAnalysis>()) text += modelOfGroup(*group);
    if (const auto* anatomy = analysis.part<Anatomy>())
        text += registrationsOf(*anatomy, analysis.settings.of<OutputSpace>());
    for (const ThresholdedMap& map : analysis.maps) {
        if (!map.isTransients()) continue;
        text += fmt::format("Transients were sought with boxcars of 1 to {} scans, each scaled by the voxel's noise. ",
                            map.search->transients.scales.rows);
    }
    return analysis.maps.empty() ? text : text + inferenceOf(analysis.maps[0]);
}

std::vector<std::string> referencesIn(const std::string& paragraph) {
    static const std::map<std::string, std::string> papers{
        {"Benjamini and Hochberg 1995", "Controlling the false discovery rate. J R Stat Soc B 57:289"},
        {"Eklund, Andersson and Knutsson 2010", "Phase based volume registration using CUDA. ICASSP, 658"},
        {"Fonov et al. 2011", "Unbiased average age-appropriate atlases for pediatric studies. NeuroImage 54:313"},
        {"Power et al. 2012", "Spurious but systematic correlations in functional connectivity MRI networks arise from "
                              "subject motion. NeuroImage 59:2142"},
        {"Satterthwaite 1946",
         "An approximate distribution of estimates of variance components. Biometrics Bull 2:110"},
        {"Smith and Nichols 2009", "Threshold-free cluster enhancement. NeuroImage 44:83"},
        {"Welch 1947", "The generalization of Student's problem when several different population variances are "
                       "involved. Biometrika 34:28"},
        {"Winkler et al. 2014", "Permutation inference for the general linear model. NeuroImage 92:381"},
        {"Worsley et al. 1996", "A unified statistical approach for determining significant signals in images of "
                                "cerebral activation. Hum Brain Mapp 4:58"},
        {"Worsley et al. 2002", "A general statistical analysis for fMRI data. NeuroImage 15:1"}};
    std::vector<std::string> cited;
    for (const auto& [authors, paper] : papers) {
        if (paragraph.find(authors) != std::string::npos) cited.push_back(fmt::format("{}. {}.", authors, paper));
    }
    return cited;
}

} // namespace boldscope
