#include "app/analysis/pipeline_pass.hpp"
#include "compute/core/error.hpp"

namespace boldscope {
namespace {

auto loadKey(const Settings& settings) {
    return std::pair(keyOf(Stage::Load, settings), std::max(settings.job, Job::Transients));
}

} // namespace

Pipeline::Pipeline(Use use, std::shared_ptr<Backend> backend)
    : use_(use), backendFixed_(backend != nullptr), chosen_{std::move(backend)} {
    if (backendFixed_) chosen_.fact = {"Back end", chosen_.backend->description(), "chosen"};
}

void Pipeline::preload(const Settings& settings) { Pass(*this, {settings}, {}).load(); }

void Pipeline::adopt(const Settings& settings, const Loaded& loaded) {
    cache_.keep(Stage::Load, "", loadKey(settings), loaded);
}

Results Pipeline::run(const Request& request, const Monitor& monitor) {
    for (bool retried = false;; retried = true) {
        try {
            Pass pass(*this, request, monitor);
            pass.load();
            pass.chooseBackend();
            return pass.compute();
        } catch (const DeviceMemoryError& error) {
            if (retried || backendFixed_) throw;
            cache_.dropFrom(Stage::Motion);
            chosen_.backend = makeCpuBackend(request.settings.threads.value_or(0));
            chosen_.fact = {"Back end", chosen_.backend->description(), error.what(), true};
        } catch (const DeviceError&) {
            cache_.dropFrom(Stage::Motion); // nothing that a failed GPU made may reach a map
            throw;
        }
    }
}

Results Pipeline::withFullTimings(Results results) const {
    auto stages = lastComputed_;
    std::vector<Timing> timings;
    results.totalUs = 0;
    for (const Timing& used : results.timings) {
        for (const Timing& timing : std::exchange(stages[used.stage], {})) {
            timings.push_back(timing);
            if (timing.activity == Activity::Stage) results.totalUs += timing.durationUs;
        }
    }
    results.timings = std::move(timings);
    return results;
}

Pipeline::Pass::Pass(Pipeline& pipeline, const Request& request, const Monitor& monitor)
    : pipeline_(pipeline), request_(request), settings_(request.settings), monitor_(monitor),
      threshold_(thresholdOf(settings_)), results_{settings_} {}

void Pipeline::Pass::enter(Stage which) {
    current_ = which;
    if (monitor_.progress) monitor_.progress(which, 0);
    if (monitor_.stop.stop_requested()) throw Cancelled();
    if (which != Stage::Load) backend().enterStage(nameOf(which));
}

void Pipeline::Pass::leave(Stage which, bool cached, const Stopwatch& watch) {
    if (!cached && which != Stage::Load) backend().finish();
    Timing timing{nameOf(which), nameOf(which), cached ? Activity::Cached : Activity::Stage, watch.startedAfter(began_),
                  cached ? 0 : watch.microseconds()};
    results_.timings.push_back(timing);
}

void Pipeline::Pass::addFacts(const Facts& facts) {
    for (const Fact& fact : facts) {
        const auto same = [&](const Fact& other) {
            return std::tie(fact.name, fact.value, fact.source) == std::tie(other.name, other.value, other.source);
        };
        if (std::ranges::none_of(results_.facts, same)) results_.facts.push_back(fact);
    }
}

void Pipeline::Pass::load() {
    loaded_ = keyed(Stage::Load, "", loadKey(settings_), [&] {
        pipeline_.cache_.dropFrom(Stage::Load);
        const Stopwatch watch;
        Loaded loaded = inspect(settings_);
        if (settings_.job == Job::Analyze || settings_.job == Job::Transients) {
            Facts unused;
            if (pipeline_.use_ == Use::Once) repetitionTime(loaded.runs[0], settings_, unused);
        }
        const bool wantsGpu =
            settings_.backend == "cuda" || (settings_.backend == "auto" && isWorthStartingCuda(loaded, settings_));
        if (wantsGpu && !pipeline_.backendFixed_) cudaStarted(); // while the files are read
        std::future<void> atlas; // if it cannot be read, the stage that needs it says so
        if (loaded.runs[0].header.geometry.space == Space::Mni && settings_.atlas.empty())
            atlas = std::async(std::launch::async, [] { Atlas::standard(); });
        std::mutex reporting;
        readRuns(loaded, settings_.job, [&](double fraction) {
            const std::scoped_lock lock(reporting);
            if (monitor_.progress) monitor_.progress(Stage::Load, fraction);
            if (monitor_.stop.stop_requested()) throw Cancelled();
        });
        Index bytes = 0;
        for (const Run& run : loaded.runs)
            bytes += run.volumes.scans.bytes() / Index{sizeof(float)} * run.header.valueBytes;
        results_.timings.push_back({nameOf(Stage::Load), "read and inflate", Activity::File, watch.startedAfter(began_),
                                    watch.microseconds(), bytes});
        return loaded;
    });
    results_.loaded = loaded_.value;
}

void Pipeline::Pass::chooseBackend() {
    const std::tuple wanted{settings_.backend, settings_.threads, loaded_.number};
    if (!pipeline_.backendFixed_ && (!pipeline_.chosen_.backend || pipeline_.chosenFor_ != wanted)) {
        // A window refits many times, so there the GPU's start always pays.
        const bool worthStarting = pipeline_.use_ == Use::Repeatedly || isWorthStartingCuda(*loaded_, settings_);
        pipeline_.chosen_ = boldscope::chooseBackend(settings_, settings_.backend == "cuda" ||
                                                                    (settings_.backend == "auto" && worthStarting));
        pipeline_.chosenFor_ = wanted;
        pipeline_.cache_.dropFrom(Stage::Motion);
    }
    addFacts({pipeline_.chosen_.fact});
    results_.backend = backend().description();
    results_.backendKind = backend().kind();
}

Results Pipeline::Pass::compute() {
    const auto progress = [&](const std::string&, double fraction) {
        if (monitor_.progress) monitor_.progress(current_, fraction);
    };
    backend().begin({monitor_.stop, progress, true, began_, monitor_.samples});
    const std::shared_ptr<void> detach(nullptr, [&](void*) { backend().begin({}); });

    if (settings_.job == Job::Threshold) readMap();
    else if (settings_.job == Job::Group) prepareGroup();
    else preprocess();
    if (settings_.job == Job::Analyze || settings_.job == Job::Group) fit();
    if (settings_.job == Job::Analyze || settings_.job == Job::Transients) {
        registerAnatomy();
        if (request_.transients || results_.maps.empty()) searchTransients();
    }
    for (std::size_t index = 0; index < results_.maps.size(); ++index) infer(results_.maps[index], origins_[index]);
    if (!results_.maps.empty() && results_.maps[0].mask->geometry.space == Space::Mni) {
        const auto read = [&] {
            return settings_.atlas.empty() ? Atlas::standard() : std::make_shared<const Atlas>(settings_.atlas);
        };
        results_.atlas = *keyed(Stage::Threshold, "=atlas", settings_.atlas, [&] { return concerning("atlas", read); });
    }

    const auto kernels = backend().timings();
    results_.timings.insert(results_.timings.end(), kernels.begin(), kernels.end());
    std::ranges::stable_sort(results_.timings, {}, &Timing::startUs);
    std::map<std::string, std::vector<Timing>> computed;
    for (const Timing& timing : results_.timings) {
        if (timing.activity != Activity::Cached) computed[timing.stage].push_back(timing);
    }
    for (auto& [name, timings] : computed) pipeline_.lastComputed_[name] = std::move(timings);
    results_.launches = backend().launches();
    results_.totalUs = began_.microseconds();
    return std::move(results_);
}

} // namespace boldscope
