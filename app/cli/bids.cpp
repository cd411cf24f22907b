#include "app/analysis/study.hpp"
#include "app/cli/commands.hpp"
#include "app/io/output_folder.hpp"
#include "app/output/manifest.hpp"
#include "compute/core/error.hpp"

namespace boldscope::cli {
namespace {

struct StudyJob {
    std::string name;
    Settings settings;
    Path folder;
};

bool isDone(const StudyJob& job) {
    if (!std::filesystem::exists(job.folder / manifestName)) return false;
    try {
        const SavedAnalysis saved = readManifest(job.folder / manifestName);
        const Settings wanted = withAbsolutePaths(job.settings);
        const auto same = [&](const Parameter& parameter) {
            return parameter.section == Section::Compute || !parameter.appliesTo(wanted.job) ||
                   parameter.read(wanted) == parameter.read(saved.settings);
        };
        return saved.settings.inputs == wanted.inputs && std::ranges::all_of(parameters(), same) &&
               saved.changes().empty() && std::ranges::all_of(saved.outputs, [&](const std::string& name) {
                   return std::filesystem::exists(job.folder / name);
               });
    } catch (const InputError&) {
        return false; // the job will say what is wrong with it
    }
}

/// Runs the jobs in turn, reading each while the one before it is computed. Returns how many failed.
int runJobs(std::vector<StudyJob> jobs, ExportOptions output, const Settings& common) {
    std::erase_if(jobs, [](const StudyJob& job) {
        const bool done = isDone(job);
        if (done) fmt::print("{}: up to date\n", job.name);
        return done;
    });
    if (common.backend == "cuda") chooseBackend(common, true);
    const auto readAhead = [&](std::size_t index) {
        return std::async(std::launch::async, [&jobs, index] {
            auto pipeline = std::make_unique<Pipeline>(Pipeline::Use::Once);
            if (index < jobs.size()) pipeline->preload(jobs[index].settings);
            return pipeline;
        });
    };
    int failures = 0;
    auto next = readAhead(0);
    for (std::size_t index = 0; index < jobs.size(); ++index) {
        next.wait();
        auto current = std::exchange(next, readAhead(index + 1));
        try {
            const auto pipeline = current.get();
            const Results results = pipeline->run({jobs[index].settings}, {interruption()});
            output.folder = jobs[index].folder;
            printWarnings(exportResults(results, pipeline->backend(), output));
            printWarnings(results.facts);
            fmt::print("{}: done on {}\n", jobs[index].name, results.backend);
        } catch (const Cancelled&) {
            throw;
        } catch (const std::exception& error) {
            fmt::print(stderr, "{}: failed: {}\n", jobs[index].name, error.what());
            ++failures;
        }
    }
    return failures;
}

struct BidsArguments {
    Path dataset;
    Path derivatives;
    std::string level;
    std::vector<std::string> subjects;
};

std::vector<StudyJob> participantJobs(const BidsArguments& arguments, const Settings& common) {
    const auto units = findStudyUnits(arguments.dataset, common.space, arguments.subjects, !common.events.empty());
    if (!common.anat.empty() && units.front().subject != units.back().subject)
        refuse("--anat is one subject's T1; choose that subject with --participant-label");
    std::vector<StudyJob> jobs;
    for (const StudyUnit& unit : units) {
        jobs.push_back({unit.name, unit.settings(common),
                        arguments.derivatives / ("sub-" + unit.subject) / BidsName(unit.name).without({"sub"}).text()});
    }
    return jobs;
}

/// Maps of one name mean the same only if they were made alike.
void requireLikeAnalyses(const std::vector<std::string>& maps) {
    const auto settingsOf = [](const Path& map) { return readManifest(map.parent_path() / manifestName).settings; };
    const Settings first = settingsOf(maps[0]);
    for (const std::string& map : maps) {
        const Settings own = settingsOf(map);
        for (const char* name : {"contrast", "hrf", "hrf-delay", "fwhm", "modulator"}) {
            if (parameterNamed(name).read(own) != parameterNamed(name).read(first))
                refuse("{} and {} were made with different --{}; run the participant level again for all", maps[0], map,
                       name);
        }
    }
}

std::vector<StudyJob> groupJobs(const BidsArguments& arguments, Settings common) {
    common.job = Job::Group;
    common.space = "native";
    for (const Path& source : sourcesOf(arguments.dataset)) {
        if (common.covariates.empty() && !common.covariateColumns.empty() &&
            std::filesystem::exists(source / "participants.tsv"))
            common.covariates = source / "participants.tsv";
    }
    if (common.covariates.empty() && !common.covariateColumns.empty())
        refuse("{}: has no participants.tsv; give --covariates", arguments.dataset.string());
    std::vector<StudyJob> jobs;
    for (const GroupUnit& unit : findGroupUnits(arguments.derivatives, arguments.subjects)) {
        requireLikeAnalyses(unit.maps);
        fmt::print("{}: {} subjects\n", unit.name, unit.maps.size());
        common.inputs = unit.maps;
        jobs.push_back({unit.name, common, arguments.derivatives / "group" / unit.name});
    }
    return jobs;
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
    const auto output = exportOptions(*command);
    const SettingsOptions options(*command, {Job::Analyze, Job::Group});
    command->callback([=] {
        const bool isGroup = arguments->level == "group";
        Settings defaults{.space = "mni"};
        if (isGroup) defaults.threshold = "perm-voxel:0.05";
        const Settings common = options.settings(defaults);
        const auto limit = limitThreads(common);
        const auto jobs = isGroup ? groupJobs(*arguments, common) : participantJobs(*arguments, common);
        std::filesystem::create_directories(arguments->derivatives);
        if (const Path description = arguments->derivatives / "dataset_description.json";
            !std::filesystem::exists(description)) {
            writeFileAtomically(
                description,
                fmt::format(R"({{"Name": "Boldscope results", "BIDSVersion": "1.9.0", "DatasetType": "derivative", )"
                            R"("GeneratedBy": [{{"Name": "Boldscope", "Version": "{}"}}]}})"
                            "\n",
                            programVersion));
        }
        output->report = true;
        if (const int failures = runJobs(jobs, *output, common); failures > 0)
            throw std::runtime_error(fmt::format("{} of {} analyses failed", failures, jobs.size()));
    });
}

} // namespace boldscope::cli
