#pragma once

#include <any>
#include <map>
#include <string>
#include <typeindex>
#include <vector>

namespace boldscope {

/// Everything that the user has decided about an analysis.
///
/// It has no field of its own for any step. Each step declares a struct of options, whose initial values are the
/// defaults, and the settings hold one of each by its type. So adding a step changes nothing here.
class Settings {
public:
    /// Values as they are typed.
    using List = std::vector<std::string>;

    std::string command = "analyze"; ///< It names the workflow.
    List inputs;
    /// If so, `--backend auto` takes the GPU however small the job is, since back ends round differently.
    bool savedFromGpu = false;

    /// Returns the options of one type, which are the defaults unless they have been edited.
    template <class Options> const Options& of() const {
        static const Options defaults{};
        const auto slot = slots_.find(typeid(Options));
        return slot == slots_.end() ? defaults : *std::any_cast<Options>(&slot->second.options);
    }
    /// Returns the options of one type for editing.
    template <class Options> Options& edit() {
        const auto agree = [](const Settings& a, const Settings& b) { return a.of<Options>() == b.of<Options>(); };
        return *std::any_cast<Options>(
            &slots_.try_emplace(typeid(Options), Slot{Options{}, agree}).first->second.options);
    }

    bool operator==(const Settings& other) const;

private:
    struct Slot {
        std::any options;
        bool (*agree)(const Settings&, const Settings&);
    };
    std::map<std::type_index, Slot> slots_;
};

} // namespace boldscope
