#include "app/report/time_course.hpp"

#include "app/io/table.hpp"
#include "app/workflows/modelled_series.hpp"

#include <numeric>
#include <unsupported/Eigen/FFT>

namespace boldscope {
namespace {

constexpr double responseSeconds = 24;

/// Some voxels of the fitted series, which it averages.
class Region {
public:
    Region(const Analysis& analysis, const ThresholdedMap& map, int cluster, const Position& position) {
        const Domain& fitted = analysis.mask->domain;
        if (cluster == 0) {
            slot_ = fitted.slotAt(map.toData(position));
            return;
        }
        // In MNI space, several of the cluster's voxels may fall in one of the run's.
        const Route toVoxels = voxelRoute(map.domain->geometry, map.toData, fitted.geometry);
        std::vector<float> counts(fitted.geometry.shape.voxels());
        for (const int slot : map.thresholded->clusters[cluster - 1].slots) {
            const Index voxel =
                fitted.geometry.nearest(toVoxels(map.domain->geometry.place(map.domain->voxels[slot]).cast<double>()));
            if (voxel >= 0) ++counts[voxel];
        }
        weights_ = fitted.pack(counts);
        total_ = std::accumulate(weights_.begin(), weights_.end(), 0.0);
        backend_ = analysis.provenance.makeBackend();
    }

    bool empty() const { return slot_ < 0 && total_ == 0; }
    Vector meanOf(const Buffer<float>& values) const {
        if (slot_ >= 0) return Eigen::VectorXf::Map(values.readColumn(slot_).data(), values.rows).cast<double>();
        return Vector::Map(weightedSums(*backend_, values, weights_).data(), values.rows) / total_;
    }

private:
    Index slot_ = -1;
    std::vector<float> weights_;
    double total_ = 0;
    std::shared_ptr<Backend> backend_;
};

/// Returns the periodogram, averaged over five neighbouring frequencies and scaled to a mean of 1.
TimeCourse::Curve spectrumOf(const std::string& name, const Vector& series, double trSeconds) {
    std::vector<double> padded(std::bit_ceil(static_cast<std::size_t>(series.size())));
    std::ranges::copy(series, padded.begin());
    std::vector<std::complex<double>> transform;
    Eigen::FFT<double>().fwd(transform, padded);
    TimeCourse::Curve curve{name};
    const Index half = std::ssize(padded) / 2;
    for (Index bin = 1; bin <= half; ++bin) {
        double power = 0;
        for (Index near = bin - 2; near <= bin + 2; ++near)
            power += std::norm(transform[std::clamp<Index>(near, 1, half)]) / 5;
        curve.x.push_back(static_cast<double>(bin) / (static_cast<double>(padded.size()) * trSeconds));
        curve.y.push_back(power / std::max(series.squaredNorm(), 1e-30));
    }
    return curve;
}

class EventAverages {
public:
    /// Events that follow each other closely are one block, and only its start counts.
    void add(std::vector<Event> events, const Vector& signal, const ScanTimes& times) {
        std::ranges::sort(events, {}, &Event::onsetSeconds);
        std::map<std::string, double> ends;
        for (const Event& event : events) {
            const bool continues = event.durationSeconds > 0 && ends.contains(event.condition) &&
                                   event.onsetSeconds - ends[event.condition] < 1;
            ends[event.condition] = event.onsetSeconds + event.durationSeconds;
            for (int lag = -1;
                 !continues && lag * times.trSeconds <= responseSeconds + std::min(event.durationSeconds, 40.0);
                 ++lag) {
                const double scan = std::round(times.rowAt(event.onsetSeconds)) + lag;
                if (scan < 0 || scan >= static_cast<double>(signal.size()) ||
                    std::isnan(signal[static_cast<Index>(scan)]))
                    continue;
                sums_[event.condition][lag * times.trSeconds] += Eigen::Vector2d(signal[static_cast<Index>(scan)], 1);
            }
        }
    }

    std::vector<TimeCourse::Curve> curves() const {
        std::vector<TimeCourse::Curve> result;
        for (const auto& [condition, lags] : sums_) {
            auto& curve = result.emplace_back(TimeCourse::Curve{condition});
            for (const auto& [seconds, sum] : lags) {
                curve.x.push_back(seconds);
                curve.y.push_back(sum.value / sum.count);
            }
        }
        return result;
    }

private:
    struct Sum {
        double value = 0;
        double count = 0;
        void operator+=(const Eigen::Vector2d& more) {
            value += more[0];
            count += more[1];
        }
    };
    std::map<std::string, std::map<double, Sum>> sums_;
};

/// Returns the filter that the fit, if there is one, whitened a region with. Under AR(1) it is the voxels' mean.
TimeFilter whiteningIn(const Region& region, const RunFit* fit, const Basis& basis) {
    if (fit == nullptr || fit->noise.kind == NoiseKind::White) return {basis.kept()};
    if (fit->noise.kind == NoiseKind::Band) return fit->whitening.filter;
    return whiteningFilter(Eigen::Vector2d(1, -region.meanOf(fit->ar1.lagWeight)[0]), basis.kept());
}

/// Returns the part of a fit that belongs to the conditions.
Vector taskPart(const Design& design, const Basis& basis, const Vector& fitted) {
    const Matrix columns = basis.q.transpose() * design.keptRows();
    const Vector scale =
        columns.colwise().norm().transpose().unaryExpr([](double length) { return length > 0 ? 1 / length : 0; });
    const Matrix unit = columns * scale.asDiagonal();
    Vector betas =
        pseudoInverse(unit.transpose() * unit, 1e-10) * Vector(unit.transpose() * Vector(basis.q.transpose() * fitted));
    for (Index column = 0; column < betas.size(); ++column)
        betas[column] *= design.roles[column] <= Role::Shape ? scale[column] : 0;
    return design.matrix * betas;
}

} // namespace

TimeCourse timeCourseOf(const Analysis& analysis, const ThresholdedMap& map, int cluster, const Position& position) {
    const auto* modelled = analysis.part<ModelledSeries>();
    const auto* runs = analysis.part<PreparedRuns>();
    if (modelled == nullptr) return {};
    const Region region(analysis, map, cluster, position);
    if (region.empty()) return {};
    TimeCourse course{analysis.mask->hasBaseline ? "% signal change" : "value"};
    EventAverages averages;
    double start = 0;
    for (std::size_t run = 0; run < modelled->series->size(); ++run) {
        const Basis& basis = modelled->bases[run];
        const ScanTimes times = runs != nullptr ? runs->selections[run].times(runs->timings[run])
                                                : ScanTimes{.firstSeconds = 1, .trSeconds = 1};
        const Vector raw = region.meanOf(modelled->series[run]);
        const RunFit* fit = run < modelled->fits.size() ? modelled->fits[run].value().get() : nullptr;
        const TimeFilter filter = whiteningIn(region, fit, basis);
        const Vector fitted = fittedSeries(basis, raw, filter);
        const double scale = analysis.mask->hasBaseline ? 100 / raw.mean() : 1;
        const Vector task = scale * taskPart(modelled->designs->runs[run], basis, fitted);
        Vector residual = scale * (raw - fitted);
        for (const int row : basis.censored) residual[row] = 0;
        if (run == 0 && runs != nullptr) course.spectra.push_back(spectrumOf("residuals", residual, times.trSeconds));
        if (run == 0 && filter.taps.cols() > 1)
            course.spectra.push_back(spectrumOf("whitened", filter.apply(residual), times.trSeconds));
        for (const int row : basis.censored) residual[row] = std::numeric_limits<double>::quiet_NaN();
        for (Index row = 0; row < raw.size(); ++row) {
            course.seconds.push_back(start + times.at(row));
            course.signal.push_back(task[row] + residual[row]);
            course.fitted.push_back(task[row]);
            course.raw.push_back(raw[row] + 0 * residual[row]);
        }
        if (run < modelled->designs->events.size())
            averages.add(modelled->designs->events[run], task + residual, times);
        if (runs != nullptr) start += runs->seconds(run);
    }
    course.eventLocked = averages.curves();
    return course;
}

std::string TimeCourse::table() const {
    Matrix values(seconds.size(), 4);
    for (Index row = 0; row < values.rows(); ++row) values.row(row) << seconds[row], raw[row], signal[row], fitted[row];
    return formatTable({"seconds", "raw", "adjusted", "fitted"}, values);
}

} // namespace boldscope
