#include "app/steps/registration_check.hpp"

#include <fmt/format.h>
#include <utility>

namespace boldscope {
namespace {

std::string causeOf(Link link, const Match& match) {
    const char* start = link == Link::T1ToTemplate ? "" : ", or give a start with --anat-start";
    const char* images = link == Link::RunToT1        ? "the images are one subject's"
                         : link == Link::T1ToTemplate ? "the image is a T1 of a whole human brain"
                                                      : "the run is of a human brain";
    switch (match.flaw) {
    case Flaw::PoorMatch: return fmt::format("the images agree too little; check that {}{}", images, start);
    case Flaw::Ambiguous:
        return fmt::format("they agree about as well in another place; {}{}",
                           link == Link::RunToTemplate ? "give the subject's T1 with --anat" : "check the headers",
                           start);
    case Flaw::Turned:
        return "they agree best with the head turned far from what the headers say, so left and right are in doubt; "
               "correct the orientation in the header";
    case Flaw::OddSize: return "the head would have to be stretched beyond any human size; check the voxel sizes";
    case Flaw::PartOfHead:
        return fmt::format(
            "the image holds only {:.0f}% of the brain; check its voxel sizes, or give a T1 of the whole head",
            100 * match.coverage);
    case Flaw::Folded: return "the warp folds; if the brain has a lesion, give its mask with --lesion";
    case Flaw::None: break;
    }
    return {};
}

} // namespace

const char* titleOf(Link link) {
    return std::array{"Run to T1", "T1 to template", "Run to template"}.at(std::to_underlying(link));
}

std::string figuresOf(const Match& match) {
    return fmt::format("phase agreement {:.2f}, detail {:.2f}", match.agreement, std::abs(match.detail));
}

std::string failureOf(Link link, const Match& match) {
    if (match.flaw == Flaw::None) return {};
    return fmt::format("{}: the fit is too poor to take coordinates from ({}): {}", titleOf(link), figuresOf(match),
                       causeOf(link, match));
}

Fact factOf(Link link, const Match& match) {
    if (match.keptHeaders && match.flaw == Flaw::None) {
        return {titleOf(link), "the slab has too little contrast to be registered, and stays where the headers put it",
                figuresOf(match), true, "anat-start"};
    }
    if (match.flaw == Flaw::None)
        return {titleOf(link), figuresOf(match), link == Link::RunToT1 ? "rigid" : "nonlinear"};
    return {titleOf(link), "not used, since " + causeOf(link, match),          figuresOf(match),
            true,          link == Link::T1ToTemplate ? "anat" : "anat-start", Urgency::Grave};
}

} // namespace boldscope
