#include "app/steps/review.hpp"

#include "compute/preprocess/brain_mask.hpp"

#include <fmt/format.h>
#include <numbers>
#include <numeric>
#include <ranges>

namespace boldscope {
namespace {

/// Returns the displacements between scans in a row that are both used.
std::vector<double> usedDisplacements(const Vector& displacement, const std::vector<int>& kept) {
    std::vector<double> used;
    for (const auto [before, scan] : std::views::pairwise(kept)) {
        if (displacement.size() > 0 && scan == before + 1) used.push_back(displacement[scan]);
    }
    return used;
}

/// Returns the median voxel's power in some cosines, whose frequencies are given as shares of the highest.
double powerAt(const Matrix& series, double from, double to) {
    constexpr Index mostCosines = 12;
    const auto scans = static_cast<double>(series.cols());
    const Index first = std::max<Index>(std::lround(from * scans), 1);
    const Index count = std::clamp<Index>(std::lround(to * scans) - first, 2, mostCosines);
    const Matrix cosines = Matrix::NullaryExpr(series.cols(), count, [&](Index scan, Index order) {
        return std::cos(std::numbers::pi * static_cast<double>(first + order) * (static_cast<double>(scan) + 0.5) /
                        scans);
    });
    const Matrix squares = Matrix(series * cosines).cwiseAbs2();
    Vector power = squares.rowwise().mean();
    // A task puts its power in a few cosines, which a median ignores. That of a squared normal value is 0.455.
    for (Index voxel = 0; voxel < power.size() && count > 2; ++voxel)
        power[voxel] = quantile(std::vector(squares.row(voxel).begin(), squares.row(voxel).end()), 0.49) / 0.455;
    return quantile(std::vector(power.begin(), power.end()), 0.5);
}

/// Raw fMRI has most power at the slowest frequencies, and some at all others.
const char* earlierFilterOf(const Quality& quality, const std::vector<int>& kept) {
    constexpr std::size_t fewestScans = 50;
    constexpr double leastSlowShare = 0.25;
    constexpr double leastFastShare = 0.02;
    if (kept.size() < fewestScans) return nullptr;
    Matrix series = Matrix::NullaryExpr(quality.carpet.rows, std::ssize(kept),
                                        [&](Index voxel, Index row) { return quality.carpet.row(voxel)[kept[row]]; });
    series.colwise() -= Vector(series.rowwise().mean());
    const double middle = powerAt(series, 0.08, 0.2);
    const bool lacksSlow = powerAt(series, 0, 0) < leastSlowShare * middle;
    if (powerAt(series, 0.7, 0.8) < leastFastShare * middle)
        return "its fast changes are missing, as after a low-pass filter; that costs power";
    return lacksSlow ? "its slowest changes are missing, as after a high-pass filter; a condition that is as slow is "
                       "gone from the data but not from the model"
                     : nullptr;
}

/// What the runs' conditions tell about their effects, once a constant and some other columns have had their share.
class Information {
public:
    Information(const Designs& designs, bool afterDrift) {
        for (const Design& design : designs.runs) {
            for (const auto& [name, role] : std::views::zip(design.names, design.roles)) {
                if (role <= Role::Shape) places_.emplace(name, places_.size());
            }
        }
        Matrix sum = Matrix::Zero(std::ssize(places_), std::ssize(places_));
        for (const Design& design : designs.runs) {
            std::vector<int> conditions;
            std::vector<int> others;
            std::vector<Index> places;
            for (int column = 0; column < design.matrix.cols(); ++column) {
                const Role role = design.roles[column];
                if (role == Role::Constant || (afterDrift && role == Role::Drift)) others.push_back(column);
                if (role > Role::Shape) continue;
                conditions.push_back(column);
                places.push_back(places_.at(design.names[column]));
            }
            const Matrix kept = design.keptRows();
            const Matrix own = kept(Eigen::all, conditions);
            const Matrix taken = orthonormal(kept(Eigen::all, others)).transpose() * own;
            sum(places, places) += Matrix(own.transpose() * own) - Matrix(taken.transpose() * taken);
        }
        if (places_.empty()) return;
        // A ridge far below any real information makes dependent conditions invertible.
        sum.diagonal().array() = sum.diagonal().array() * (1 + 1e-9) + 1e-12;
        covariance_ = inverseOf(sum);
    }

    /// Returns the variance of a t contrast under white noise of 1, or NaN if it names other columns than conditions.
    double varianceOf(const Contrast& contrast) const {
        Vector weights = Vector::Zero(covariance_.rows());
        for (const auto& [column, name] : std::views::enumerate(contrast.columns)) {
            if (!places_.contains(name)) return std::numeric_limits<double>::quiet_NaN();
            weights[places_.at(name)] = contrast.rows(0, column);
        }
        return weights.dot(covariance_ * weights);
    }

private:
    std::map<std::string, Index> places_;
    Matrix covariance_;
};

/// Returns each subject's residuals in a sample of the mask, in units of each voxel's median size of them.
Matrix scaledResiduals(Backend& backend, const Buffer<float>& series, const Basis& basis) {
    constexpr Index mostVoxels = 2000;
    std::vector<int> slots(std::min(mostVoxels, series.columns));
    for (Index pick = 0; pick < std::ssize(slots); ++pick)
        slots[pick] = static_cast<int>(pick * series.columns / std::ssize(slots));
    const auto picked = backend.allocate(series.rows, std::ssize(slots));
    backend.run(PickVoxels{.series = series, .voxels = backend.upload(slots), .picked = picked});
    const auto sample = backend.download(picked);
    Matrix residuals =
        Matrix::NullaryExpr(sample.rows, sample.columns, [&](Index row, Index pick) { return sample.row(row)[pick]; });
    residuals -= basis.q * Matrix(basis.q.transpose() * residuals);
    for (auto voxel : residuals.colwise()) {
        const Vector sizes = voxel.cwiseAbs();
        voxel /= std::max(quantile(std::vector(sizes.begin(), sizes.end()), 0.5), 1e-3 * sizes.maxCoeff() + 1e-30);
    }
    return residuals;
}

} // namespace

std::monostate ReviewMotion::operator()(StepContext& context, const Inputs& inputs, const Motion& motion,
                                        const std::vector<RunConfounds>& confounds,
                                        const std::vector<ScanSelection>& selections) const {
    const double scale = headScale(motion.grid.geometry);
    const double heavyMeanMm = 0.5 * scale;
    const double jerkMm = 2 * scale;
    const double stillMm = 0.06 * scale;
    for (const auto& [run, own, selection] : std::views::zip(inputs.runs, confounds, selections)) {
        const std::vector<double> steps = usedDisplacements(own.displacement, selection.kept);
        if (steps.empty()) continue;
        const double mean = std::reduce(steps.begin(), steps.end()) / static_cast<double>(steps.size());
        if (mean > heavyMeanMm || std::ranges::max(steps) > jerkMm) {
            context.facts().push_back(
                {"Heavy motion",
                 fmt::format("the head moved {:.2g} mm from scan to scan on average, and at most {:.2g} mm. Consider "
                             "censoring the worst scans",
                             mean, std::ranges::max(steps)),
                 run.name(), true, "censor-fd", mean > heavyMeanMm ? Urgency::Grave : Urgency::Look});
        }
        if (!motion.applied() || own.motion.size() == 0) continue;
        const Matrix shifts = own.motion(selection.kept, Eigen::seqN(0, 3));
        const double spread = (shifts.rowwise() - shifts.colwise().mean()).rowwise().norm().mean();
        if (spread > stillMm / 3 || mean > stillMm) continue;
        context.facts().push_back({"Already realigned?",
                                   "the head hardly moves. If so, turn realignment off and give the earlier motion "
                                   "parameters as confounds",
                                   run.name(), true, "realign", Urgency::Note});
    }
    return {};
}

std::monostate ReviewSignal::operator()(StepContext& context, const Inputs& inputs, const AnalysisMask& mask,
                                        const std::vector<Quality>& quality,
                                        const std::vector<ScanSelection>& selections) const {
    constexpr float lowTsnr = 15;
    if (const float tsnr = quantile(mask.domain.pack(mask.tsnr->values), 0.5); mask.hasBaseline) {
        context.facts().push_back({tsnr < lowTsnr ? "Low tSNR" : "tSNR",
                                   fmt::format("the signal is {:.0f} times its noise", tsnr),
                                   "the median voxel, before smoothing", tsnr < lowTsnr, "#quality"});
    }
    for (const auto& [run, own, selection] : std::views::zip(inputs.runs, quality, selections)) {
        if (const char* sign = earlierFilterOf(own, selection.kept))
            context.facts().push_back({"Already filtered?", sign, run.name(), true, "#quality"});
    }
    return {};
}

std::monostate ReviewContrasts::operator()(StepContext& context, const Designs& designs,
                                           const ContrastModel& model) const {
    constexpr double leastShare = 0.25;
    const Information alone(designs, /*afterDrift=*/false);
    std::optional<Information> filtered;
    for (const auto& [contrast, weights] : std::views::zip(model.contrasts, model.weights)) {
        if (contrast.isF) continue;
        double variance = 0;
        for (const Matrix& run : weights.runs) variance += run.squaredNorm();
        const double share = alone.varianceOf(contrast) / variance;
        if (!(share < leastShare)) continue;
        if (!filtered) filtered.emplace(designs, /*afterDrift=*/true);
        const bool byFilter = alone.varianceOf(contrast) / filtered->varianceOf(contrast) < std::sqrt(share);
        context.facts().push_back(
            {"Contrast " + contrast.name + " is mostly absorbed",
             fmt::format("{} leave {:.0f}% of what the design says about it, so an effect may well be missed",
                         byFilter ? "the high-pass filter's cosines" : "the confounds", 100 * share),
             byFilter ? "its conditions change too slowly for the cut-off" : "they follow its conditions", true,
             byFilter ? "high-pass" : "confound-columns", share < leastShare / 2 ? Urgency::Grave : Urgency::Look});
    }
    return {};
}

std::monostate ReviewSubjects::operator()(StepContext& context, const Inputs& inputs, const Series& series,
                                          const Basis& basis) const {
    constexpr double fewestDof = 4;
    constexpr double outlyingRatio = 2.5;
    constexpr double notableSkew = 0.5;
    if (basis.dof() < fewestDof) return {};
    const Matrix residuals = scaledResiduals(context.backend(), series[0], basis);
    const Vector distances = residuals.cwiseAbs().rowwise().mean();
    const double usual = quantile(std::vector(distances.begin(), distances.end()), 0.5);
    bool anyOutlier = false;
    for (Index row = 0; row < distances.size(); ++row) {
        if (distances[row] <= outlyingRatio * usual) continue;
        anyOutlier = true;
        context.facts().push_back(
            {"Outlying subject",
             fmt::format("this map lies {:.1f} times as far from the group's model as most do", distances[row] / usual),
             inputs.runs[0].nameOfScan(row), true, "#course"});
    }
    const Eigen::ArrayXXd values = residuals;
    const double skew = (values.cube().colwise().mean() / (values.square().colwise().mean() + 1e-30).pow(1.5)).mean();
    if (!anyOutlier && std::abs(skew) > notableSkew) {
        context.facts().push_back({"Skewed maps", "sign flips and t tests assume symmetric errors, and may err here",
                                   fmt::format("the residuals' mean skew is {:.1f}", skew), true, "#course"});
    }
    return {};
}

} // namespace boldscope
