#pragma once

#include "app/workflows/catalogue.hpp"
#include "app/workflows/first_level.hpp"

#include <gtest/gtest.h>

namespace boldscope {

/// Options with their values, as they would be typed. One that is repeated gets a list.
using Typed = std::vector<std::pair<std::string, std::string>>;

/// Returns the settings with these options typed on top.
Settings with(Settings settings, const Typed& options);
/// Returns the settings of a command line.
Settings settingsOf(const Settings::List& inputs, const Typed& options = {}, const std::string& command = "analyze");

/// Analyses with an executor that has seen nothing before.
template <class Result = FirstLevel> Shared<Result> fresh(const Settings& settings) {
    Executor executor;
    return std::dynamic_pointer_cast<const Result>(analyse(executor, {settings}));
}
/// Says whether two analyses have the same maps, clusters and names for them, bit for bit.
testing::AssertionResult haveSameMaps(const Analysis& found, const Analysis& expected);

/// Returns an analysis's list of checks, a line each.
std::string checksOf(const Analysis& analysis);

/// These read a file of which no record is wanted.
Image readImage(const Path& path, HeaderForm form = HeaderForm::Auto);
NiftiHeader readHeader(const Path& path, HeaderForm form = HeaderForm::Auto);
std::string readText(const Path& path);
Scans readRun(const Path& path);

/// A temporary folder, with ways to put small studies in it and to run the command line on them.
class Workspace : public testing::Test {
protected:
    Workspace();
    ~Workspace() override;

    Sources unrecorded; ///< It is for readers whose record no test looks at.

    Path path(const std::string& name) const { return folder_ / name; }
    std::string write(const std::string& name, const std::string& bytes) const;

    /// A blob of 16×18×14 voxels of 4 mm and 60 scans, stored as `storage` turns it. Blocks of "tap" activate the
    /// voxels around `activeAt`, on the subject's left, by 3%; "look" activates nothing.
    std::string writeRun(const std::string& stem = "sub-01_task-a",
                         const Eigen::Matrix3d& storage = Eigen::Matrix3d::Identity(), unsigned seed = 1) const;
    static inline const Point activeAt{-14, 6, 10};
    /// Returns the slot of a map at these millimetres of its own space.
    static Index slotAt(const ThresholdedMap& map, const Point& millimetres) {
        return map.domain->slotAt({millimetres, map.domain->geometry.space});
    }
    /// Changes the values of an image in place, and returns its path.
    std::string rewrite(const std::string& image, const std::function<void(const Volumes&)>& change) const;
    /// Writes a map of noise on a small grid, and returns its path.
    std::string writeMap(const std::string& name, unsigned seed) const;
    /// The 48 ways to order and flip three axes.
    static std::vector<Eigen::Matrix3d> storageOrientations();

    struct Outcome {
        int status;
        std::string errors;
    };
    static Outcome cli(std::vector<std::string> arguments);
    /// The message of the InputError that `work` throws.
    static std::string refusal(const std::function<void()>& work);
    /// The one file under the folder whose name ends so.
    Path fileEnding(const std::string& folder, const std::string& ending) const;

private:
    Path folder_;
};

inline testing::AssertionResult mentions(const std::string& text, const std::string& part) {
    return testing::AssertionResult(text.find(part) != std::string::npos)
           << "'" << text << "' against '" << part << "'";
}

} // namespace boldscope
