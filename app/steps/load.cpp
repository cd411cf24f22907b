#include "app/steps/load.hpp"

#include "app/io/wrapped_integers.hpp"
#include "compute/core/error.hpp"
#include "compute/core/parallel.hpp"

#include <fmt/core.h>

namespace boldscope {
namespace {

/// Returns where the three axes of the grid point to, such as RAS.
std::string axisCodes(const Geometry& geometry) {
    std::string codes;
    for (int axis = 0; axis < 3; ++axis) {
        Index world = 0;
        geometry.toWorld.linear().col(axis).cwiseAbs().maxCoeff(&world);
        codes += (geometry.toWorld(world, axis) > 0 ? "RAS" : "LPI")[world];
    }
    return codes;
}

Facts describeHeader(const NiftiHeader& header, Index volumes) {
    const Geometry& geometry = header.geometry;
    const Point size = geometry.voxelSize();
    constexpr std::array spaces{"unknown", "scanner", "aligned", "Talairach", "MNI", "template"};
    const char* space = spaces.at(static_cast<std::size_t>(geometry.space.code));
    const bool oriented = geometry.space.isOriented();
    Facts facts{{"Size",
                 fmt::format("{} × {} × {}{}", geometry.shape.x, geometry.shape.y, geometry.shape.z,
                             volumes > 1 ? fmt::format(" × {}", volumes) : ""),
                 header.format},
                {"Voxels", fmt::format("{:.4g} × {:.4g} × {:.4g} mm", size.x(), size.y(), size.z()),
                 oriented ? header.orientationSource : "the header"},
                {"Orientation", oriented ? fmt::format("{}, {} space", axisCodes(geometry), space) : "unknown",
                 header.orientationSource, !oriented, "", Urgency::Grave},
                {"Values", header.dataTypeName() + (header.swapped ? ", byte-swapped" : ""), "the header"}};
    if (header.slope != 1 || header.intercept != 0)
        facts.back().value += fmt::format(", × {:.6g} + {:.6g}", header.slope, header.intercept);
    return facts;
}

} // namespace

ParameterTable headerParameters() {
    return {
        {.name = "orientation",
         .label = "Orientation",
         .field = choiceOf(&HeaderOptions::form,
                           {{"auto", HeaderForm::Auto}, {"sform", HeaderForm::Sform}, {"qform", HeaderForm::Qform}}),
         .section = Section::Data,
         .help = "Which of a header's two forms to believe. auto takes the sform, and stops if they disagree on left "
                 "and right."},
        {.name = "input-space",
         .label = "Input space",
         .field = choiceOf(&HeaderOptions::space,
                           {{"auto", InputSpace::Auto}, {"native", InputSpace::Native}, {"mni", InputSpace::Mni}}),
         .section = Section::Data,
         .help =
             "Declares the space of inputs whose headers and names do not tell it, such as SPM's normalised files."}};
}

Inputs OpenInputs::operator()(StepContext& context) const {
    Inputs inputs = find(context.sources(), paths, options);
    context.facts() = describeHeader(inputs.runs[0].header(), inputs.runs[0].scans());
    if (inputs.runs.size() > 1)
        context.facts().push_back({"Runs", std::to_string(inputs.runs.size()), "one per 4-D file"});
    for (const Path& file : inputs.passedOver)
        context.facts().push_back({"Left out", file.filename(), "it is no magnitude image", true, "", Urgency::Note});
    return inputs;
}

std::vector<Sidecar> ReadSidecars::operator()(StepContext& context, const Inputs& inputs) const {
    std::vector<Sidecar> sidecars;
    for (const Run& run : inputs.runs) sidecars.push_back(readSidecar(context.sources(), run.files[0]));
    for (std::size_t run = 0; run < sidecars.size(); ++run) {
        for (std::size_t other = 0; other < run; ++other) {
            if (sidecars[run].isOtherEchoOf(sidecars[other]))
                refuseEchoes(inputs.runs[other].files[0], inputs.runs[run].files[0]);
        }
    }
    return sidecars;
}

std::vector<Scans> ReadScans::operator()(StepContext& context, const Inputs& inputs) const {
    const Stopwatch watch;
    Index memoryBytes = 0;
    Index storedBytes = 0;
    for (const Run& run : inputs.runs) {
        memoryBytes += Buffer<float>::bytesFor(run.scans(), run.grid().shape.voxels());
        storedBytes += run.scans() * run.grid().shape.voxels() * run.header().valueBytes;
    }
    requireMemory(memoryBytes);
    std::vector<Scans> runs(inputs.runs.size());
    parallelFor(std::ssize(runs), [&](Index index) {
        runs[index] = inputs.runs[index].source->read(context.sources(), [&](double done) { context.progress(done); });
    });
    context.timeReading("read and inflate", watch, storedBytes);
    for (std::size_t index = 0; index < runs.size(); ++index) {
        const Run& run = inputs.runs[index];
        const auto unwrap = [&] { return unwrapIntegers(run.header(), runs[index].volumes.scans); };
        if (const Index count = inputs.areRuns ? withSubject(run.files[0], unwrap) : 0; count > 0) {
            context.facts().push_back({"Wrapped integers are mended",
                                       fmt::format("{} values had run over the end of their range", count), run.name(),
                                       true});
        }
        if (const auto count = std::ranges::count(runs[index].notFinite, 1); count > 0) {
            context.facts().push_back({"NaN or infinite", fmt::format("{} voxels, left out", count),
                                       run.files.size() > 1 ? "in any file" : run.name()});
        }
    }
    return runs;
}

Footprint ReadScans::footprintOf(const std::vector<Scans>& runs) {
    Footprint footprint;
    for (const Scans& run : runs) footprint.add(run.volumes.scans, run.notFinite);
    return footprint;
}

std::vector<ScanSurvey> SurveyScans::operator()(StepContext& /*context*/, const Inputs& inputs,
                                                const std::vector<Scans>& runs) const {
    std::vector<ScanSurvey> surveys(runs.size());
    parallelFor(std::ssize(runs), [&](Index index) { surveys[index] = surveyScans(runs[index].volumes); });
    for (std::size_t run = 0; run < runs.size(); ++run) {
        const auto first = std::ranges::find(surveys, surveys[run].levels, &ScanSurvey::levels) - surveys.begin();
        if (std::cmp_not_equal(first, run) &&
            runs[first].volumes.scans.readRow(0) == runs[run].volumes.scans.readRow(0)) {
            refuse("{} and {} hold the same scans, which would count twice", inputs.runs[first].files[0].string(),
                   inputs.runs[run].files[0].string());
        }
    }
    return surveys;
}

std::vector<Volumes> UploadScans::operator()(StepContext& context, const std::vector<Scans>& runs) const {
    std::vector<Volumes> uploaded;
    for (const Scans& run : runs)
        uploaded.push_back({run.volumes.geometry, context.backend().upload(run.volumes.scans)});
    return uploaded;
}

Footprint UploadScans::footprintOf(const std::vector<Volumes>& runs) {
    Footprint footprint;
    for (const Volumes& run : runs) footprint.add(run.scans);
    return footprint;
}

} // namespace boldscope
