#include "app/output/manifest.hpp"
#include "app/output/report.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

namespace boldscope {
namespace {

std::string preprocessingOf(const Results& results) {
    const Settings& settings = results.settings;
    const ScanPlan& plan = results.plans->runs[0];
    std::string text;
    if (plan.sliceTimes)
        text += fmt::format("Slices were shifted to {:.3g} s into each scan by windowed sinc interpolation. ",
                            plan.referenceSeconds);
    if (results.motion->applied())
        text += "Scans were realigned rigidly by local phase (Eklund, Andersson and Knutsson 2010) and resampled once "
                "by cubic B-splines. ";
    if (settings.job == Job::Realign) return text;
    Index unused = 0;
    for (const ScanPlan& run : results.plans->runs) unused += run.scans() - std::ssize(run.kept);
    if (settings.censorFd) {
        text += fmt::format("Leading non-steady scans and scans with a framewise displacement (Power et al. 2012) over "
                            "{} mm were left out, {} in all. ",
                            *settings.censorFd, unused);
    } else if (unused > 0) {
        text += fmt::format("{} leading scans were left out. ", unused);
    }
    if (settings.fwhm > 0)
        text += fmt::format("The data were smoothed with a Gaussian of {} mm FWHM, normalised within the mask. ",
                            settings.fwhm);
    return text;
}

std::string modelOfRuns(const Results& results) {
    const Settings& settings = results.settings;
    const ScanPlan& plan = results.plans->runs[0];
    std::string text = "A general linear model ";
    if (settings.designs.empty()) {
        text += fmt::format("held the conditions under the response model \"{}\"", settings.hrf);
        if (settings.hrfDelay != 0) text += fmt::format(" shifted by {} s", settings.hrfDelay);
        if (!settings.modulators.empty())
            text += fmt::format(", modulators ({})", fmt::join(settings.modulators, ", "));
        if (!plan.confounds.names.empty())
            text +=
                fmt::format(", {} confounds ({})", plan.confounds.names.size(), fmt::join(plan.confounds.names, ", "));
        if (settings.cutoffSeconds() > 0)
            text += fmt::format(", cosines for drift slower than {} s", settings.cutoffSeconds());
        text += " and a constant. ";
    } else {
        text += "was fitted with a supplied design matrix. ";
    }
    const Index order = results.fits[0].filter.rows - 1;
    text += order < 1 ? "It was fitted by ordinary least squares. "
                      : fmt::format("Noise was modelled per voxel as AR({}), from bias-corrected autocorrelations "
                                    "(Worsley et al. 2002){}. ",
                                    order, settings.noise == "ar1" ? "" : " that were smoothed in space");
    if (results.fits.size() > 1)
        text += fmt::format("The {} runs were fitted apart and combined by fixed effects. ", results.fits.size());
    if (results.masked->hasBaseline) text += "Effects are in percent of each voxel's mean. ";
    return text;
}

std::string inferenceOf(const MapResult& result) {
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

std::string methodsParagraph(const Results& results) {
    std::string text = fmt::format("Data were analysed with Boldscope {}. ", programVersion);
    if (results.plans) text += preprocessingOf(results);
    if (results.plans && !results.fits.empty()) text += modelOfRuns(results);
    if (results.settings.job == Job::Group) {
        text += fmt::format(
            "{} maps entered a general linear model ({}) with the columns {}, fitted by ordinary least squares. ",
            results.loaded->runs[0].scans, results.settings.designs.empty() ? results.settings.test : "supplied design",
            fmt::join(results.designs->runs[0].names, ", "));
    }
    if (results.anatomy && results.anatomy->t1ToRun)
        text += "The mean image was registered rigidly to the subject's T1 by local phase, ignoring polarity. ";
    if (results.anatomy && results.anatomy->normalised) {
        text += fmt::format(
            "Effects and variances were resampled to {} in MNI space at {} mm through an affine registration. ",
            results.settings.templateFile.empty() ? "the Colin 27 template" : "a template",
            results.settings.resolution);
    }
    if (results.transients)
        text += fmt::format("Transients were sought with boxcars of 1 to {} scans, each scaled by the voxel's noise. ",
                            results.transients->scales.rows);
    return results.maps.empty() ? text : text + inferenceOf(results.maps[0]);
}

std::vector<std::string> referencesIn(const std::string& paragraph) {
    static const std::map<std::string, std::string> papers{
        {"Benjamini and Hochberg 1995", "Controlling the false discovery rate. J R Stat Soc B 57:289"},
        {"Eklund, Andersson and Knutsson 2010", "Phase based volume registration using CUDA. ICASSP, 658"},
        {"Power et al. 2012", "Spurious but systematic correlations in functional connectivity MRI networks arise from "
                              "subject motion. NeuroImage 59:2142"},
        {"Smith and Nichols 2009", "Threshold-free cluster enhancement. NeuroImage 44:83"},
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
