#include "app/engine/source_file.hpp"
#include "app/io/neighbours.hpp"
#include "app/workflows/runner.hpp"
#include "compute/core/error.hpp"
#include "tests/app/workspace.hpp"

#include <boost/crc.hpp>
#include <fstream>

namespace boldscope {
namespace {

using Values = Buffer<float>;
constexpr Index valueCount = 1 << 18;
constexpr Index valueBytes = Buffer<float>::bytesFor(1, valueCount);

struct Fill {
    static constexpr const char* label = "fill";
    float value = 0;

    Values operator()(StepContext& /*context*/) const { return hostRow(std::vector<float>(valueCount, value)); }
    static Footprint footprintOf(const Values& values) { return Footprint().add(values); }
    bool operator==(const Fill&) const = default;
};

struct Double {
    static constexpr const char* label = "double";

    Values operator()(StepContext& /*context*/, Lent<Values> input) const {
        Values out = input.mayOverwrite ? input.value : hostBuffer(1, valueCount);
        std::ranges::transform(rowOf<float>(input.value), out.data, [](float value) { return 2 * value; });
        return out;
    }
    static Footprint footprintOf(const Values& values) { return Footprint().add(values); }
    bool operator==(const Double&) const = default;
};

/// It fails as a GPU would that is too small, and so works only on another back end than the one it is told of.
struct NeedsRoom {
    static constexpr const char* label = "room";

    int operator()(StepContext& context) const {
        if (!context.backend().onHost()) throw DeviceMemoryError("too small");
        return 1;
    }
    bool operator==(const NeedsRoom&) const = default;
};

Index stepsThatRan(const Provenance& provenance) {
    return std::ranges::count(provenance.timings, Activity::Step, &Timing::activity);
}

Index computedFor(Executor& executor, float value) {
    return stepsThatRan(executor.run([=](Executor& running) { EXPECT_EQ(running.make(Fill{value})->data[0], value); }));
}

TEST(Engine, TheStoreKeepsAsManySpareValuesAsItsBudgetHolds) {
    Executor executor(Budget{.hostBytes = 2 * valueBytes});
    for (const float value : {1.F, 2.F, 3.F, 4.F}) EXPECT_EQ(computedFor(executor, value), 1);
    // The latest value is in use, and the two before it are spare.
    for (const float value : {4.F, 3.F, 2.F}) EXPECT_EQ(computedFor(executor, value), 0);
    EXPECT_EQ(computedFor(executor, 1), 1);
}

TEST(Engine, AValueThatIsMadeAgainLeavesWhatWasMadeFromItValid) {
    Executor executor;
    Node<Values> doubled;
    const auto plan = [&](Executor& running) {
        auto filled = running.make(Fill{3});
        doubled = running.make(Double{}, running.offer(filled));
    };
    EXPECT_EQ(stepsThatRan(executor.run(plan)), 2);
    EXPECT_EQ(stepsThatRan(executor.run(plan)), 1);
    EXPECT_EQ(doubled->data[0], 6);
}

TEST(Engine, AStepWorksInPlaceOnlyIfNothingElseHoldsTheValueOrItsBuffer) {
    const auto worksInPlace = [](Executor executor, const std::function<std::any(const Node<Values>&)>& hold) {
        bool inPlace = false;
        executor.run([&](Executor& running) {
            auto filled = running.make(Fill{3});
            const float* before = filled->data;
            const std::any held = hold(filled);
            inPlace = running.make(Double{}, running.offer(filled))->data == before;
        });
        return inPlace;
    };
    const auto nothing = [](const Node<Values>&) { return 0; };
    EXPECT_TRUE(worksInPlace(Executor(), nothing));
    EXPECT_FALSE(worksInPlace(Executor(Budget{}), nothing));
    EXPECT_FALSE(worksInPlace(Executor(), [](const Node<Values>& node) { return node; }));
    EXPECT_FALSE(worksInPlace(Executor(), [](const Node<Values>& node) { return node->narrowed(1); }));
}

TEST(Engine, ResultsCountOnlyForTheBackEndThatMadeThem) {
    Executor executor(Budget::forThisMachine());
    const auto plan = [](Executor& running) {
        running.make(Fill{1});
        running.make(NeedsRoom{});
    };
    executor.fixBackend(makeCpuBackend(1));
    EXPECT_EQ(stepsThatRan(executor.run(plan)), 2);
    EXPECT_EQ(stepsThatRan(executor.run(plan)), 0);
    executor.fixBackend(makeCpuBackend(1, "baseline"));
    EXPECT_EQ(stepsThatRan(executor.run(plan)), 1);
}

TEST(Engine, WorkThatIsTooLargeForTheGpuMovesToTheCpu) {
    if (!whyNoGpu().empty()) GTEST_SKIP() << whyNoGpu();
    const Provenance provenance = Executor(Budget{}).run([](Executor& running) {
        running.useBackend({}, {});
        running.make(NeedsRoom{});
    });
    EXPECT_EQ(provenance.backendKind, "cpu");
    EXPECT_EQ(provenance.backendReason, "too small");
}

TEST(Engine, ARehearsalKnowsWhetherAnotherPlanNeedsTheRunningStep) {
    Executor executor(Budget{});
    const auto planFor = [](float first, float second) {
        return [=](Executor& running) {
            running.make(Fill{first});
            running.make(Fill{second});
        };
    };
    std::vector<std::array<bool, 3>> answers;
    const auto ask = [&](const std::string&, double) {
        answers.push_back({executor.wouldWaitForRunningStep(planFor(1, 2)),
                           executor.wouldWaitForRunningStep(planFor(1, 5)),
                           executor.wouldWaitForRunningStep(planFor(5, 2))});
    };
    executor.run(planFor(1, 2), {.progress = ask});
    EXPECT_EQ(answers, (decltype(answers){{true, true, false}, {true, false, false}}));
}

TEST_F(Workspace, ASourceFileRecordsWhatWasReadInAnyOrder) {
    const std::string bytes = "0123456789";
    Sources sources;
    {
        SourceFile file(sources, write("a", bytes));
        std::array<std::uint8_t, 4> piece{};
        for (const int offset : {4, 0}) EXPECT_EQ(file.readAt(offset, piece), 4);
    }
    boost::crc_32_type expected;
    expected.process_bytes(bytes.data(), 8);
    EXPECT_EQ(sources.files().at(0).checksum, expected.checksum());
    EXPECT_FALSE(sources.files().at(0).isWhole());
    write("a", "01234567xx");
    EXPECT_EQ(sources.firstChange(), std::nullopt);
    write("a", "0123456x89");
    EXPECT_EQ(sources.firstChange(), path("a"));
}

TEST_F(Workspace, AChangeIsSeenThoughSizeAndTimeStayAndSavingAgainIsNone) {
    const Path file = write("a.tsv", "onset 10");
    const auto time = std::filesystem::last_write_time(file);
    Sources sources;
    readText(sources, file);
    EXPECT_FALSE(findBeside(sources, file, "a.json"));
    write("a.tsv", "onset 10");
    EXPECT_EQ(sources.firstChange(), std::nullopt);
    write("a.json", "");
    EXPECT_EQ(sources.firstChange(), path("a.json"));
    std::filesystem::remove(path("a.json"));
    std::ofstream(file) << "onset 20";
    std::filesystem::last_write_time(file, time);
    EXPECT_EQ(sources.firstChange(), file);
}

TEST_F(Workspace, TheRunnerEndsOnTheNewestRequestAndCanBeCancelled) {
    std::promise<void> started;
    std::promise<double> finished;
    std::once_flag once;
    const auto takeLast = [&](const Shared<Analysis>& analysis) {
        if (analysis->settings.of<SmoothRuns>().fwhmMm == 9)
            finished.set_value(analysis->maps[0].thresholded->threshold.level);
    };
    Runner runner({.finished = takeLast,
                   .failed = [](const std::string& message, const std::string&) { ADD_FAILURE() << message; },
                   .progress = [](const std::string&, double) {},
                   .interim = [&](const std::any&) { std::call_once(once, [&] { started.set_value(); }); },
                   .fileChanged = [](const Path& file) { ADD_FAILURE() << file; },
                   .idle = [] {}});
    const Settings settings = settingsOf({writeRun()});
    runner.submit({with(settings, {{"threshold", "perm-tfce:0.05"}, {"permutations", "1e7"}})});
    started.get_future().wait();
    for (int fwhm = 1; fwhm <= 9; ++fwhm)
        runner.submit({with(settings, {{"fwhm", std::to_string(fwhm)}, {"threshold", "z:2"}})});
    EXPECT_EQ(finished.get_future().get(), 2);
    std::stop_source stop;
    stop.request_stop();
    Executor executor;
    EXPECT_THROW(analyse(executor, {settings}, {stop.get_token()}), Cancelled);
}

} // namespace
} // namespace boldscope
