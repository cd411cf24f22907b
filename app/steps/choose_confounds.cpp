#include "app/steps/choose_confounds.hpp"

#include "app/io/confounds.hpp"
#include "app/study/companions.hpp"
#include "compute/core/error.hpp"
#include "compute/preprocess/brain_mask.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

namespace boldscope {
namespace {

Path confoundsFileOf(StepContext& context, const Inputs& inputs, std::size_t index,
                     const std::vector<std::string>& given) {
    const Run& run = inputs.runs[index];
    if (!given.empty()) {
        const auto files = filesOfRun(inputs, index, given, "confounds", context.facts());
        if (files.size() != 1) refuse("--confounds gives {} files for {}, and it needs one", files.size(), run.name());
        return files[0];
    }
    if (!run.alreadyRealigned()) return {};
    Path beside = confoundsBeside(context.sources(), run.files[0]);
    if (beside.empty()) {
        context.facts().push_back({"Confounds", "none, so motion is not in the model",
                                   "no table lies beside " + run.name(), true, "confounds"});
    }
    return beside;
}

} // namespace

ParameterTable ChooseConfounds::table() {
    return {{.name = "confounds",
             .label = "Confounds",
             .field = fieldOf(&ChooseConfounds::files),
             .section = Section::Model,
             .unit = "FILE",
             .help = "An fMRIPrep table, an SPM or FSL motion file, or any numeric table, once per run."},
            {.name = "confound-columns",
             .label = "Columns",
             .field = fieldOf(&ChooseConfounds::columns),
             .section = Section::Model,
             .unit = "LIST",
             .help = "Names, patterns, or motion, motion12, motion24, wm_csf, global, acompcor, outliers, all, none. "
                     "Unset: the six motion parameters."}};
}

std::vector<RunConfounds> ChooseConfounds::operator()(StepContext& context, const Inputs& inputs,
                                                      const Motion& motion) const {
    const auto confoundsOf = [&](std::size_t index) {
        const Index scans = inputs.runs[index].scans();
        const Path file = confoundsFileOf(context, inputs, index, files);
        const Matrix estimated =
            motion.applied() ? motionParameters(motion.runs[index], motion.grid.geometry.centre()) : Matrix();
        const Confounds available(context.sources(), file, estimated, scans);
        Design regressors(scans);
        for (const std::string& name : available.select(columns))
            regressors.add(name, Role::Confound, available.column(name));
        if (!regressors.names.empty()) {
            context.facts().push_back({"Confounds", fmt::to_string(fmt::join(regressors.names, ", ")),
                                       file.empty() ? "the realignment" : file.filename().string()});
        }
        return RunConfounds{.regressors = regressors,
                            .chosen = *this != ChooseConfounds(),
                            .motion = available.motion(),
                            .displacement = available.displacement(headScale(motion.grid.geometry)).value_or(Vector()),
                            .unsteady = available.unsteadyScans()};
    };
    std::vector<RunConfounds> runs;
    for (std::size_t index = 0; index < inputs.runs.size(); ++index)
        runs.push_back(withParameter("confounds", [&] { return confoundsOf(index); }));
    return runs;
}

} // namespace boldscope
