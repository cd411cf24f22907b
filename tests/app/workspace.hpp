#pragma once

#include "app/analysis/pipeline.hpp"

#include <gtest/gtest.h>

namespace boldscope {

/// A temporary folder, with ways to put small studies in it and to run the command line on them.
class Workspace : public testing::Test {
protected:
    Workspace();
    ~Workspace() override;

    Path path(const std::string& name) const { return folder_ / name; }
    std::string write(const std::string& name, const std::string& bytes) const;

    /// A blob of 16×18×14 voxels of 4 mm and 60 scans, stored as `storage` turns it. Blocks of "tap" activate the
    /// voxels around `activeAt`, on the subject's left, by 3%; "look" activates nothing.
    std::string writeRun(const std::string& stem = "sub-01_task-a",
                         const Eigen::Matrix3d& storage = Eigen::Matrix3d::Identity(), unsigned seed = 1) const;
    static inline const Point activeAt{-14, 6, 10};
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
