#include "app/cli/commands.hpp"
#include "app/simulation/simulation.hpp"
#include "compute/core/error.hpp"

namespace boldscope::cli {
namespace {

SimulationOptions sized(const std::string& size) {
    const auto parts = splitList(lowered(size), "x");
    std::array<int, 4> counts{};
    for (std::size_t i = 0; i < counts.size(); ++i) {
        const double count = parts.size() == counts.size() ? parseNumber(parts[i]).value_or(0) : 0;
        if (count < (i < 3 ? 1 : 2) || count > (i < 3 ? 512 : 32767) || count != std::floor(count)) {
            refuse("--size '{}' is not XxYxZxT, with 1 to 512 voxels per axis and 2 to 32767 scans", size);
        }
        counts.at(i) = static_cast<int>(count);
    }
    return {{counts[0], counts[1], counts[2]}, counts[3]};
}

} // namespace

void addSimulateCommand(CLI::App& program) {
    struct Arguments {
        std::string size = "64x64x44x150";
        std::uint64_t seed = 1;
        int subjects = 0;
    };
    CLI::App* command = program.add_subcommand("simulate", "Writes a simulated run in BIDS form, with its truth.");
    const auto arguments = std::make_shared<Arguments>();
    const auto output = exportOptions(*command);
    command->add_option("--out", output->folder, "The data set to write.")->required()->type_name("DIR");
    command->add_option("--size", arguments->size, "Voxels and scans.")->type_name("XxYxZxT")->capture_default_str();
    command->add_option("--seed", arguments->seed, "For noise and motion.")->capture_default_str();
    command
        ->add_option("--subjects", arguments->subjects,
                     "A raw study instead: each head has its own size and position, and a T1.")
        ->check(CLI::Range(1, 9999));
    command->callback([=] {
        SimulationOptions options = sized(arguments->size);
        options.ownHead = arguments->subjects > 0;
        for (int subject = 0; subject < std::max(arguments->subjects, 1); ++subject) {
            options.seed = arguments->seed + std::uint64_t{7919} * subject;
            const Simulation simulation = simulate(options);
            output->lastChance();
            fmt::print("{}\n", writeSimulation(simulation, output->folder, fmt::format("{:02}", subject + 1),
                                               output->compressed)
                                   .string());
        }
    });
}

} // namespace boldscope::cli
