#include "app/steps/register_t1.hpp"

#include "compute/core/error.hpp"
#include "compute/preprocess/brain_mask.hpp"
#include "compute/registration/motion.hpp"
#include "compute/registration/starts.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

namespace boldscope {
namespace {

std::optional<Nudge> parseNudge(const std::string& text, const Parameter& /*parameter*/) {
    if (text.empty()) return std::nullopt;
    const auto parts = splitList(text, ", ");
    Nudge nudge;
    for (std::size_t i = 0; i < nudge.values.size(); ++i) {
        const auto value = parts.size() == nudge.values.size() ? parseNumber(parts[i]) : std::nullopt;
        if (!value) refuse("'{}' is not six numbers: X,Y,Z in mm and RX,RY,RZ in degrees", text);
        nudge.values.at(i) = *value;
    }
    return nudge;
}

} // namespace

Transform Nudge::about(const Point& centre) const {
    return rigidTransform(Point(values.data()), Point(&values[3]), centre);
}

void requireRegistrable(const Image& mean, const char* parameter) {
    const auto reason = whyNotAnatomical(mean.geometry).or_else([&] { return whyNotRegistrable(mean); });
    if (!reason) return;
    throw InputError("the run cannot be registered to anatomy: " + *reason +
                         ". In the window, Layers shows a T1 where its header puts it",
                     parameter);
}

ParameterTable RegisterT1::table() {
    const auto format = [](const std::optional<Nudge>& nudge) {
        return nudge ? fmt::to_string(fmt::join(nudge->values, ",")) : "";
    };
    return {{.name = "anat-start",
             .label = "Nudge",
             .field = customField(&RegisterT1::start, format, parseNudge),
             .section = Section::Anatomy,
             .unit = "X,Y,Z,RX,RY,RZ",
             .help = "Where registration starts from, in mm and degrees, in place of its coarse search."}};
}

T1Registration RegisterT1::operator()(StepContext& context, const AnalysisMask& mask,
                                      const ExtractedBrain& brain) const {
    const Image& mean = *mask.mean;
    Coregistration options{.ignorePolarity = true};
    if (start) options.start = start->about(mean.geometry.centre());
    // The scalp is the brightest part of a T1, and would draw the outline of the run's brain to it.
    const Image& anatomy = brain.image;
    // A user's mask may be one small region, which is no basis for a registration.
    const Match found =
        coregister(context.backend(), mean, mask.isUsers ? brainMask(mean) : mask.domain, anatomy, options);
    return {.t1ToRun = Mapping(mean.geometry.space, anatomy.geometry.space, found.transform).inverse(), .match = found};
}

} // namespace boldscope
