#include "compute/glm/design.hpp"

#include "compute/core/error.hpp"

#include <numbers>

namespace boldscope {
namespace {

constexpr double stepSeconds = 0.02;
constexpr Index responseSteps = 1600;
/// The derivatives of the response are finite differences over these steps.
constexpr double delayStepSeconds = 0.1;
constexpr double dispersionStepSeconds = 0.01;

/// A difference of two gamma densities, sampled finely and with unit area.
Vector doubleGamma(bool glover, double lateSeconds, double widerSeconds) {
    const double dispersion = glover ? 0.9 : 1.0;
    const auto density = [](double time, double delay, double scale) {
        const double shape = delay / scale;
        return time <= 0 ? 0
                         : std::exp((shape - 1) * std::log(time / scale) - time / scale - std::lgamma(shape)) / scale;
    };
    Vector response(responseSteps);
    for (Index step = 0; step < responseSteps; ++step) {
        const double time = static_cast<double>(step) * stepSeconds - lateSeconds;
        response[step] = density(time, 6, dispersion + widerSeconds) -
                         (glover ? 0.48 : 1.0 / 6) * density(time, glover ? 12 : 16, dispersion);
    }
    return response / (response.sum() * stepSeconds);
}

/// What one event gives a scan that comes `since` seconds after its onset.
struct Response {
    std::string suffix;
    std::function<double(double since, double duration)> at;
    double lengthSeconds;
};

Response sampledResponse(std::string suffix, const Vector& impulse) {
    Vector step = Vector::Zero(impulse.size());
    for (Index i = 1; i < impulse.size(); ++i) step[i] = step[i - 1] + (impulse[i - 1] + impulse[i]) * stepSeconds / 2;
    const auto lookUp = [](const Vector& table, double time) {
        const double place = std::clamp(time / stepSeconds, 0.0, responseSteps - 1.0);
        const Index low = std::min(static_cast<Index>(place), responseSteps - 2);
        return std::lerp(table[low], table[low + 1], place - static_cast<double>(low));
    };
    return {std::move(suffix),
            [=](double since, double duration) {
                return duration == 0 ? lookUp(impulse, since) : lookUp(step, since) - lookUp(step, since - duration);
            },
            responseSteps * stepSeconds};
}

std::vector<Response> responsesOf(const ResponseModel& model, double tr) {
    std::vector<Response> responses;
    if (model.hrf.shape == HrfShape::Boxcar) {
        return {{"",
                 [=](double since, double duration) {
                     return since >= 0 && since < (duration == 0 ? tr : duration) ? 1 : 0;
                 },
                 tr}};
    }
    if (model.hrf.shape == HrfShape::Fir) {
        for (int bin = 0; bin < model.firBins; ++bin) {
            const auto inBin = [=](double since, double duration) {
                // As in nilearn, bin 0 holds what happens in the TR that starts at the scan's moment.
                const double into = since / tr - bin + 1;
                if (duration == 0) return into > 1e-9 && into <= 1 + 1e-9 ? 1.0 : 0.0;
                return std::clamp(into, 0.0, 1.0) - std::clamp(into - duration / tr, 0.0, 1.0);
            };
            responses.push_back({fmt::format("_delay_{}", bin), inBin, (bin + 1) * tr});
        }
        return responses;
    }
    const bool glover = model.hrf.shape == HrfShape::Glover;
    const Vector canonical = doubleGamma(glover, 0, 0);
    responses.push_back(sampledResponse("", canonical));
    if (model.hrf.derivative) {
        responses.push_back(
            sampledResponse("_derivative", (canonical - doubleGamma(glover, delayStepSeconds, 0)) / delayStepSeconds));
    }
    if (model.hrf.dispersion) {
        responses.push_back(sampledResponse("_dispersion", (canonical - doubleGamma(glover, 0, dispersionStepSeconds)) /
                                                               dispersionStepSeconds));
    }
    return responses;
}

Vector regressorOf(const std::vector<Event>& events, const Response& response, Index scans, const ScanTimes& times) {
    Vector column = Vector::Zero(scans);
    for (const Event& event : events) {
        const double first = std::clamp(std::floor(times.rowAt(event.onsetSeconds)), 0.0, static_cast<double>(scans));
        for (auto scan = static_cast<Index>(first); scan < scans; ++scan) {
            const double since = times.at(scan) - event.onsetSeconds;
            if (since > event.durationSeconds + response.lengthSeconds) break;
            column[scan] += event.amplitude * response.at(since, event.durationSeconds);
        }
    }
    return column;
}

} // namespace

double ScanTimes::rowAt(double seconds) const {
    const double since = seconds - firstSeconds;
    if (uneven.empty() || since < 0) return since / trSeconds;
    const Index row = std::ranges::upper_bound(uneven, since) - uneven.begin() - 1;
    const double spacing = row + 1 < std::ssize(uneven) ? uneven[row + 1] - uneven[row] : trSeconds;
    return static_cast<double>(row) + (since - uneven[row]) / spacing;
}

void Design::add(const std::string& name, Role role, const Vector& column) {
    if (find(name) >= 0) refuse("the design would have two columns named '{}'; rename the condition or confound", name);
    matrix.conservativeResize(Eigen::NoChange, matrix.cols() + 1);
    matrix.col(matrix.cols() - 1) = column;
    names.push_back(name);
    roles.push_back(role);
}

int Design::find(const std::string& name) const {
    const auto found = std::ranges::find(names, name);
    return found == names.end() ? -1 : static_cast<int>(found - names.begin());
}

Matrix Design::keptRows() const {
    Matrix kept = matrix;
    for (const int row : censored) kept.row(row).setZero();
    return kept;
}

Design Design::withoutTask() const {
    Design rest(matrix.rows());
    rest.censored = censored;
    for (int column = 0; column < matrix.cols(); ++column) {
        if (roles[column] != Role::Task && roles[column] != Role::Shape)
            rest.add(names[column], roles[column], matrix.col(column));
    }
    addConstant(rest);
    return rest;
}

bool Design::operator==(const Design& other) const {
    return names == other.names && roles == other.roles && censored == other.censored &&
           identical(matrix, other.matrix);
}

void addConditions(Design& design, const std::vector<Event>& events, const ResponseModel& model, ScanTimes times) {
    std::map<std::string, std::vector<Event>> conditions;
    for (const Event& event : events) conditions[event.condition].push_back(event);
    times.firstSeconds -= model.delaySeconds;
    const auto responses = responsesOf(model, times.trSeconds);
    for (const auto& [name, own] : conditions) {
        Matrix earlier(design.matrix.rows(), 0);
        for (const Response& response : responses) {
            Vector column = regressorOf(own, response, design.matrix.rows(), times);
            if (model.hrf.shape != HrfShape::Fir) {
                // What a derivative shares with the canonical response stays with the latter.
                const Vector shares = earlier.transpose() * column;
                column -= earlier * shares;
                earlier = sideBySide(earlier, extendBasis(earlier, column));
            }
            design.add(name + response.suffix, response.suffix.empty() ? Role::Task : Role::Shape, column);
        }
    }
}

void addDrift(Design& design, const ScanTimes& times, double cutoffSeconds) {
    if (cutoffSeconds <= 0) return;
    const Index scans = design.matrix.rows();
    const auto length = static_cast<double>(scans);
    const Eigen::ArrayXd phase = Eigen::ArrayXd::NullaryExpr(scans, [&](Index row) {
        return ((times.at(row) - times.firstSeconds) / times.trSeconds + 0.5) * std::numbers::pi / length;
    });
    for (int order = 1; order < scans && order <= 2 * length * times.trSeconds / cutoffSeconds; ++order) {
        design.add(fmt::format("drift_{}", order), Role::Drift, (phase * order).cos() * std::sqrt(2 / length));
    }
}

void addConstant(Design& design) {
    const Vector ones = Vector::Ones(design.matrix.rows());
    if (extendBasis(orthonormal(design.matrix), ones).cols() > 0) design.add("constant", Role::Constant, ones);
}

} // namespace boldscope
