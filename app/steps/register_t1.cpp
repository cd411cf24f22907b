#include "app/steps/register_t1.hpp"

#include "app/io/nifti.hpp"
#include "compute/core/error.hpp"
#include "compute/preprocess/brain_mask.hpp"
#include "compute/registration/motion.hpp"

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

void RegistrationCheck::judge(const Alignment& found, const Coregistration& options, Facts& facts) {
    agreement = found.agreement;
    good = isGoodFit(found, options);
    facts.push_back({title, fmt::format("phase agreement {:.2f}", agreement), options.affine ? "affine" : "rigid",
                     !good, "anat-start", Urgency::Grave});
}

std::string RegistrationCheck::failure() const {
    return fmt::format("{}: the fit is too poor to take coordinates from (phase agreement {:.2f}); check that the "
                       "images are of a whole head and one subject, or give a start with --anat-start",
                       title, agreement);
}

Transform Nudge::about(const Point& centre) const {
    return rigidTransform(Point(values.data()), Point(&values[3]), centre);
}

void requireRegistrable(const Image& mean, const char* parameter) {
    const auto reason = mean.geometry.space.isOriented() ? whyNotRegistrable(mean) : "its orientation is unknown";
    if (!reason) return;
    throw InputError("the run cannot be registered to anatomy: " + *reason +
                         ". In the window, Layers shows a T1 where its header puts it",
                     parameter);
}

ParameterTable RegisterT1::table() {
    const auto format = [](const std::optional<Nudge>& nudge) {
        return nudge ? fmt::to_string(fmt::join(nudge->values, ",")) : "";
    };
    return {{.name = "anat",
             .label = "T1",
             .field = fieldOf(&RegisterT1::file),
             .section = Section::Anatomy,
             .unit = "FILE",
             .help = "The subject's T1. The run is registered to it, and it becomes the underlay."},
            {.name = "anat-start",
             .label = "Nudge",
             .field = customField(&RegisterT1::start, format, parseNudge),
             .section = Section::Anatomy,
             .unit = "X,Y,Z,RX,RY,RZ",
             .help = "Where registration starts from, in mm and degrees, in place of its coarse search."}};
}

T1Registration RegisterT1::operator()(StepContext& context, const AnalysisMask& mask, HeaderForm form) const {
    const Image& mean = *mask.mean;
    requireRegistrable(mean, "anat");
    const auto t1 =
        std::make_shared<const Image>(withParameter("anat", [&] { return readImage(context.sources(), file, form); }));
    if (!t1->geometry.space.isOriented())
        throw InputError(file + ": its orientation is unknown, so left and right could be swapped", "anat");
    Coregistration options{.ignorePolarity = true};
    if (start) options.start = start->about(mean.geometry.centre());
    // A user's mask may be one small region, which is no basis for a registration.
    const Alignment found =
        coregister(context.backend(), mean, mask.isUsers ? brainMask(mean) : mask.domain, *t1, options);
    const Mapping t1ToRun = Mapping(mean.geometry.space, t1->geometry.space, found.transform).inverse();
    RegistrationCheck check{.title = "Run to T1",
                            .target = std::make_shared<const Image>(t1->placedBy(t1ToRun)),
                            .moved = mask.mean,
                            .brain = mask.domain.bounds()};
    check.judge(found, options, context.facts());
    return {.t1 = t1, .t1ToRun = t1ToRun, .check = check};
}

} // namespace boldscope
