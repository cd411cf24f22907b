#pragma once

#include "app/analysis/pipeline.hpp"

namespace boldscope {

/// One way through the stages. Each method asks the cache for a stage, and adds it to the results.
class Pipeline::Pass {
public:
    Pass(Pipeline& pipeline, const Request& request, const Monitor& monitor);

    void load();
    void chooseBackend();
    Results compute();

private:
    /// Where one of the results' maps comes from.
    struct MapOrigin {
        std::size_t contrast; ///< transients come after the last
        std::uint64_t number;
    };

    /// The cached value for this key and the stage's own parameters, or else `make()`.
    template <class Key, class Make> auto stage(Stage which, const std::string& part, Key key, const Make& make) {
        return keyed(which, part, std::pair(keyOf(which, settings_), std::move(key)), make);
    }
    template <class Key, class Make> auto keyed(Stage which, const std::string& part, Key key, const Make& make) {
        using Value = decltype(make());
        const Stopwatch watch;
        auto made = pipeline_.cache_.find<Value>(which, part, key);
        const bool cached = made.has_value();
        if (!cached) {
            enter(which);
            made = pipeline_.cache_.keep(which, part, std::move(key), make());
        }
        leave(which, cached, watch);
        if constexpr (requires { (*made)->facts; }) addFacts((*made)->facts);
        return *made;
    }
    void enter(Stage which);
    void leave(Stage which, bool cached, const Stopwatch& watch);
    void addFacts(const Facts& facts);
    Backend& backend() const { return pipeline_.backend(); }

    void preprocess();
    void prepareGroup();
    void readMap();
    void model(const Made<Designs>& designs);
    void fit();
    bool isWanted(std::size_t contrast) const;
    void searchTransients();
    void registerAnatomy();
    void infer(MapResult& result, MapOrigin origin);
    NullProblem nullProblem(std::size_t contrast);
    Resels resels(const Mask& mask);

    Pipeline& pipeline_;
    const Request& request_;
    const Settings& settings_;
    const Monitor& monitor_;
    Threshold threshold_;
    Stopwatch began_;
    Stage current_ = Stage::Load;
    Results results_;
    Made<Loaded> loaded_;
    Made<Masked> masked_;
    Made<std::vector<Buffer<float>>> series_;
    Made<Designs> designs_;
    Made<Anatomy> anatomy_;
    std::vector<std::uint64_t> fitNumbers_;
    std::vector<MapOrigin> origins_;
};

} // namespace boldscope
