#include "app/cli/commands.hpp"
#include "app/io/atomic_file.hpp"
#include "app/io/neighbours.hpp"
#include "app/io/output_folder.hpp"
#include "app/report/first_levels.hpp"
#include "app/report/manifest.hpp"
#include "app/steps/vet_first_levels.hpp"
#include "app/study/bids_name.hpp"
#include "app/study/study.hpp"
#include "app/workflows/first_level.hpp"
#include "app/workflows/group.hpp"
#include "compute/core/error.hpp"

#include <fstream>

namespace boldscope::cli {
namespace {

struct StudyTask {
    std::string name;
    Settings settings;
    Path folder;
};

bool isDone(const StudyTask& task) {
    if (!std::filesystem::exists(task.folder / manifestName)) return false;
    try {
        const SavedAnalysis saved = readManifest(task.folder / manifestName);
        const Settings wanted = withAbsolutePaths(task.settings);
        const auto same = [&](const Parameter& parameter) {
            return parameter.section == Section::Compute || parameter.read(wanted) == parameter.read(saved.settings);
        };
        return saved.settings.inputs == wanted.inputs && std::ranges::all_of(workflowOf(wanted).parameters, same) &&
               saved.changes().empty() && std::ranges::all_of(saved.outputs, [&](const std::string& name) {
                   return std::filesystem::exists(task.folder / name);
               });
    } catch (const InputError&) {
        return false; // The task will say what is wrong with it.
    }
}

/// Runs the tasks in turn, reading each while the one before it is computed. Returns how many failed.
int runTasks(std::vector<StudyTask> tasks, ExportOptions output, const Settings& common) {
    std::erase_if(tasks, [](const StudyTask& task) {
        const bool done = isDone(task);
        if (!done) return false;
        fmt::print("{}: up to date\n", task.name);
        std::filesystem::remove(task.folder / failureName);
        return true;
    });
    if (common.of<ComputeOptions>().processor == Processor::Cuda) chooseBackend({.processor = Processor::Cuda});
    const auto readAhead = [&](std::size_t index) {
        return std::async(std::launch::async, [&tasks, index] {
            Executor executor;
            // The nodes are let go of at once, so that the analysis may overwrite the scans. It finds them in the
            // store, which drops nothing before it needs room for a step.
            if (index < tasks.size())
                workflowOf(tasks[index].settings).readAhead(executor, tasks[index].settings, {interruption()});
            return executor;
        });
    };
    int failures = 0;
    auto next = readAhead(0);
    // A T1 is normalised once for all tasks that follow each other with it, since its results are held meanwhile.
    std::optional<Executor> earlier;
    std::optional<SubjectT1> subject;
    for (std::size_t index = 0; index < tasks.size(); ++index) {
        next.wait();
        auto current = std::exchange(next, readAhead(index + 1));
        try {
            if (index > 0 && tasks[index].settings.of<ReadT1>() != tasks[index - 1].settings.of<ReadT1>())
                subject.reset();
            Executor fresh = current.get();
            if (earlier) fresh.succeed(*earlier);
            const auto analysis = analyse(earlier.emplace(std::move(fresh)), {tasks[index].settings}, {interruption()});
            if (const auto* anatomy = analysis->part<Anatomy>()) subject = anatomy->subject;
            output.folder = tasks[index].folder;
            printWarnings(exportAnalysis(*analysis, output));
            std::filesystem::remove(output.folder / failureName);
            printWarnings(analysis->provenance.facts);
            fmt::print("{}: done on {}\n", tasks[index].name, analysis->provenance.backend);
        } catch (const Cancelled&) {
            throw;
        } catch (const std::exception& error) {
            fmt::print(stderr, "{}: failed: {}\n", tasks[index].name, error.what());
            ++failures;
            // Earlier results stay, but must not pass for those that were asked for now.
            if (isListed(tasks[index].folder / manifestName))
                std::ofstream(tasks[index].folder / failureName) << error.what() << '\n';
        }
    }
    return failures;
}

struct BidsArguments {
    Path dataset;
    Path derivatives;
    std::string level;
    std::vector<std::string> subjects;
    Path raw;
};

std::vector<StudyTask> participantTasks(const BidsArguments& arguments, const Settings& common) {
    const auto units = findStudyUnits(arguments.dataset, {.inMniSpace = common.of<OutputSpace>().space == MapSpace::Mni,
                                                          .subjects = arguments.subjects,
                                                          .eventsGiven = !common.of<ReadEvents>().files.empty(),
                                                          .raw = arguments.raw});
    for (const char* option : {"anat", "lesion"}) {
        if (!parameterNamed(option).read(common).empty() && units.front().subject != units.back().subject)
            refuse("--{} is one subject's image; choose that subject with --participant-label", option);
    }
    std::vector<StudyTask> tasks;
    for (const StudyUnit& unit : units) {
        tasks.push_back(
            {unit.name, settingsOfUnit(unit, common),
             arguments.derivatives / ("sub-" + unit.subject) / BidsName(unit.name).without({"sub"}).text()});
    }
    return tasks;
}

std::vector<StudyTask> groupTasks(const BidsArguments& arguments, Settings common) {
    common.command = groupWorkflow().command;
    auto& design = common.edit<DesignGroup>();
    if (design.covariateColumns.empty() && design.covariates.empty() && !design.blocksColumn.empty())
        design.covariateColumns = noCovariates;
    for (const Path& source : rawFoldersOf(arguments.dataset, arguments.raw)) {
        if (design.covariates.empty() && !design.covariateColumns.empty() && isListed(source / "participants.tsv"))
            design.covariates = source / "participants.tsv";
    }
    if (design.covariates.empty() && !design.covariateColumns.empty())
        refuse("{}: has no participants.tsv; give --covariates", arguments.dataset.string());
    std::vector<StudyTask> tasks;
    Facts facts;
    const auto units = soundGroupUnits(arguments.dataset, arguments.derivatives,
                                       {.subjects = arguments.subjects, .raw = arguments.raw}, facts);
    printWarnings(facts);
    for (const GroupUnit& unit : units) {
        fmt::print("{}: {} subjects\n", unit.name, unit.maps.size());
        common.inputs = unit.maps;
        tasks.push_back({unit.name, common, arguments.derivatives / "group" / unit.name});
    }
    return tasks;
}

/// Writes the files that make a folder a BIDS derivative, unless the user has them already.
void describeDerivatives(const Path& folder) {
    const std::map<std::string, std::string> files{
        {"dataset_description.json",
         fmt::format(R"({{"Name": "Boldscope results", "BIDSVersion": "1.10.0", "DatasetType": "derivative", )"
                     R"("GeneratedBy": [{{"Name": "Boldscope", "Version": "{}"}}]}})"
                     "\n",
                     programVersion)},
        {"README",
         "Each folder under a subject or under group holds one analysis by Boldscope. Its report.html shows the "
         "maps and the methods, and its analysis.json records the inputs and the settings.\n"},
        // BIDS has no place for statistic maps yet.
        {".bidsignore", "group\nlogs\nsub-*/*task-*\n"}};
    std::filesystem::create_directories(folder);
    for (const auto& [name, text] : files) {
        if (!isListed(folder / name)) writeFileAtomically(folder / name, text);
    }
}

} // namespace

void addBidsCommand(CLI::App& program) {
    CLI::App* command = program.add_subcommand(
        "bids", "Analyses a whole study, as a BIDS App. The space is mni, and the group's threshold perm-voxel:0.05.");
    const auto arguments = std::make_shared<BidsArguments>();
    command->add_option("BIDS_DIR", arguments->dataset, "Raw data, or fMRIPrep's derivatives.")
        ->required()
        ->check(CLI::ExistingDirectory);
    command->add_option("OUT_DIR", arguments->derivatives, "The derivatives folder to write.")->required();
    command->add_option("LEVEL", arguments->level, "Which level to run.")
        ->required()
        ->check(CLI::IsMember({"participant", "group"}));
    command->add_option("--participant-label,--participant_label", arguments->subjects, "Only these subjects.")
        ->type_name("ID");
    command
        ->add_option("--raw", arguments->raw,
                     "The raw data set behind derivatives, if it lies elsewhere than BIDS says.")
        ->type_name("DIR")
        ->check(CLI::ExistingDirectory);
    const auto output = exportOptions(*command);
    const SettingsOptions options(*command, {&firstLevelWorkflow(), &groupWorkflow()});
    command->callback([=] {
        const bool isGroup = arguments->level == "group";
        Settings defaults;
        defaults.edit<OutputSpace>().space = MapSpace::Mni;
        if (isGroup) defaults.edit<ThresholdOptions>().criterion.method = Method::PermVoxel;
        const Settings common = options.settings(defaults);
        const auto limit = limitThreads(common);
        const auto tasks = isGroup ? groupTasks(*arguments, common) : participantTasks(*arguments, common);
        describeDerivatives(arguments->derivatives);
        output->report = true;
        if (const int failures = runTasks(tasks, *output, common); failures > 0)
            throw std::runtime_error(fmt::format("{} of {} analyses failed", failures, tasks.size()));
    });
}

} // namespace boldscope::cli
