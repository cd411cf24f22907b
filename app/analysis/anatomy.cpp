#include "app/analysis/anatomy.hpp"

#include "app/io/standard_space.hpp"
#include "compute/algorithms/brain_mask.hpp"
#include "compute/algorithms/coregistration.hpp"
#include "compute/core/error.hpp"

namespace boldscope {
namespace {

std::optional<Transform> nudgeOf(const Settings& settings, const Point& centre) {
    if (settings.anatStart.empty()) return std::nullopt;
    const auto parts = splitList(settings.anatStart, ", ");
    Eigen::Matrix<double, 6, 1> values;
    for (int i = 0; i < 6; ++i) {
        const auto value = parts.size() == 6 ? parseNumber(parts[i]) : std::nullopt;
        if (!value)
            throw InputError(fmt::format("--anat-start '{}' is not six numbers: X,Y,Z in mm and RX,RY,RZ in degrees",
                                         settings.anatStart),
                             "anat-start");
        values[i] = *value;
    }
    return rigidTransform(values.head<3>(), values.tail<3>(), centre);
}

std::shared_ptr<const Image> placed(Image image, const Transform& change, Space space) {
    image.geometry.toWorld = change * image.geometry.toWorld;
    image.geometry.space = space;
    return std::make_shared<const Image>(std::move(image));
}

bool record(Anatomy& anatomy, Registered step, const Alignment& found, const Coregistration& options) {
    step.agreement = found.agreement;
    step.good = isGoodFit(found, options);
    anatomy.facts.push_back({step.title, fmt::format("phase agreement {:.2f}", found.agreement),
                             options.affine ? "affine" : "rigid", !step.good});
    if (!step.good) {
        anatomy.failure = fmt::format(
            "{}: the fit is too poor to take coordinates from (phase agreement {:.2f}); check that the images are "
            "of a whole head and one subject, or give a start with --anat-start",
            step.title, found.agreement);
    }
    anatomy.steps.push_back(std::move(step));
    return anatomy.failure.empty();
}

void normalise(Backend& backend, Anatomy& anatomy, const Masked& masked, const Image& subject,
               const Settings& settings) {
    const auto brain = settings.templateFile.empty() ? standardTemplate(true) : concerning("template", [&] {
        return std::make_shared<const Image>(readImage(settings.templateFile, settings.orientation));
    });
    const Mask inBrain = settings.templateFile.empty() ? *standardBrain() : templateMask(*brain, 2);
    const Mask target = settings.resolution == 2 ? inBrain : templateMask(*brain, settings.resolution);
    const bool fromT1 = anatomy.t1ToRun.has_value();
    const Coregistration options{true, !fromT1, fromT1 ? std::nullopt : nudgeOf(settings, target.geometry.centre())};
    // Without its scalp, the template's edge could settle on a T1's skin.
    const auto head = settings.templateFile.empty() ? standardTemplate(false) : brain;
    const Alignment found = coregister(backend, fromT1 ? *head : *brain, inBrain, subject, options);
    if (!record(anatomy,
                {fromT1 ? "T1 to template" : "Run to template", head,
                 placed(subject, found.transform.inverse(), Space::Mni), target.bounds()},
                found, options))
        return;
    anatomy.templateToRun = anatomy.t1ToRun.value_or(Transform::Identity()) * found.transform;
    anatomy.normalised.emplace(masked.mask, target, anatomy.templateToRun);
    anatomy.underlay = head;
}

} // namespace

Anatomy registerRun(Backend& backend, const Masked& masked, const Settings& settings) {
    const Image& mean = *masked.mean;
    if (auto reason = mean.geometry.space == Space::Unknown ? "its orientation is unknown" : whyNotRegistrable(mean)) {
        throw InputError("the run cannot be registered to anatomy: " + *reason +
                             ". In the window, Layers shows a T1 where its header puts it",
                         settings.anat.empty() ? "space" : "anat");
    }
    Anatomy anatomy;
    if (settings.anat.empty()) {
        normalise(backend, anatomy, masked, mean, settings);
        return anatomy;
    }
    const Image t1 = concerning("anat", [&] { return readImage(settings.anat, settings.orientation); });
    if (t1.geometry.space == Space::Unknown)
        throw InputError(settings.anat + ": its orientation is unknown, so left and right could be swapped", "anat");
    const Coregistration options{false, true, nudgeOf(settings, mean.geometry.centre())};
    // A user's mask may be one small region, which is no basis for a registration.
    const Alignment found =
        coregister(backend, mean, settings.mask.empty() ? masked.mask : brainMask(mean), t1, options);
    const auto moved = placed(t1, found.transform.inverse(), mean.geometry.space);
    if (!record(anatomy, {"Run to T1", moved, masked.mean, masked.mask.bounds()}, found, options)) return anatomy;
    anatomy.t1ToRun = found.transform.inverse();
    anatomy.underlay = moved;
    if (settings.space == "mni") normalise(backend, anatomy, masked, t1, settings);
    return anatomy;
}

} // namespace boldscope
