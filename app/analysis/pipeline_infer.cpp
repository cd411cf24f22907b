#include "app/analysis/pipeline_pass.hpp"
#include "compute/core/error.hpp"

// The stages that take series to thresholded maps.
namespace boldscope {
namespace {

std::vector<double> flattened(const std::vector<Matrix>& matrices) {
    std::vector<double> values;
    for (const Matrix& matrix : matrices) values.insert(values.end(), matrix.data(), matrix.data() + matrix.size());
    return values;
}

struct Searched {
    Buffer<float> series;
    Transients transients;
    StatMap map;
};

} // namespace

bool Pipeline::Pass::isWanted(std::size_t contrast) const {
    if (!request_.focus) return true;
    if (request_.focus == transientsName && settings_.job == Job::Analyze) return false;
    const auto& contrasts = results_.modelled->contrasts;
    const auto focused = std::ranges::find(contrasts, *request_.focus, &Contrast::name);
    return focused == contrasts.end() ? contrast == 0 : &*focused == &contrasts[contrast];
}

void Pipeline::Pass::fit() {
    const Modelled& modelled = *results_.modelled;
    if (modelled.contrasts.empty()) return;
    Made<Smoother> pool;
    for (std::size_t run = 0; run < series_->size(); ++run) {
        const Basis& basis = modelled.model.bases[run];
        const NoiseModel noise = settings_.job == Job::Group
                                     ? NoiseModel{}
                                     : noiseModelFor(settings_.noise, results_.plans->runs[run].trSeconds, basis);
        if (noise.pooled && !pool.value) {
            pool = keyed(Stage::Fit, "=pool", series_.number,
                         [&] { return noisePool(backend(), masked_->mask, settings_.fwhm); });
        }
        const auto fit = keyed(Stage::Fit, std::to_string(run), std::tuple(series_.number, basis, noise),
                               [&] { return Fitter(backend(), basis, noise).fit((*series_)[run], pool.value.get()); });
        results_.fits.push_back(*fit);
        fitNumbers_.push_back(fit.number);
        if (noise.order > 0)
            addFacts({{"Noise",
                       fmt::format("AR({}) per voxel{}", noise.order, noise.pooled ? ", pooled among neighbours" : ""),
                       "--noise " + settings_.noise}});
    }
    for (std::size_t index = 0; index < modelled.contrasts.size(); ++index) {
        if (!isWanted(index)) continue;
        const Contrast& contrast = modelled.contrasts[index];
        const auto& weights = modelled.model.weights[index];
        const auto map =
            keyed(Stage::Contrast, std::to_string(index),
                  std::tuple(fitNumbers_, flattened(weights), contrast.isF, contrast.name), [&] {
                      const ContrastEvaluator evaluator(backend(), results_.fits, weights, contrast.isF);
                      return evaluator.download(contrast.name, evaluator.evaluate(results_.fits, masked_->hasBaseline));
                  });
        results_.maps.push_back({map.value, {masked_.value, &masked_->mask}});
        origins_.push_back({index, map.number});
    }
}

void Pipeline::Pass::registerAnatomy() {
    if (settings_.anat.empty() && (settings_.space == "native" || masked_->mask.geometry.space == Space::Mni)) return;
    anatomy_ = stage(Stage::Register, "", masked_.number, [&] { return registerRun(backend(), *masked_, settings_); });
    results_.anatomy = anatomy_.value;
    for (std::size_t index = 0; index < results_.maps.size() && anatomy_->normalised; ++index) {
        MapOrigin& origin = origins_[index];
        const auto map =
            keyed(Stage::Register, std::to_string(origin.contrast), std::pair(anatomy_.number, origin.number),
                  [&] { return anatomy_->normalised->resample(*results_.maps[index].map); });
        results_.maps[index] = {map.value, {anatomy_.value, &anatomy_->normalised->mask()}};
        origin.number = map.number;
    }
}

void Pipeline::Pass::searchTransients() {
    const bool ofResiduals = settings_.transientsOf == "residuals";
    std::vector<Design> designs = designs_->runs;
    for (Design& design : designs) design = ofResiduals ? design : design.withoutTask();
    const auto searched = stage(Stage::Transients, "", std::pair(series_.number, designs), [&] {
        // The runs are searched as one, each at its own level of noise.
        Index scans = 0;
        for (const auto& series : *series_) scans += series.rows;
        Searched result{backend().allocate(scans, masked_->mask.size())};
        scans = 0;
        for (std::size_t run = 0; run < designs.size(); ++run) {
            const RunFit fit = Fitter(backend(), basisOf(designs[run]), {}).fit((*series_)[run]);
            const auto length = std::sqrt(static_cast<float>(fit.basis.keptScans()));
            backend().run(Residuals{fit.series,
                                    fit.basisRows,
                                    fit.projections,
                                    {},
                                    fit.centred,
                                    length,
                                    result.series.slice(scans, fit.series.rows)});
            scans += fit.series.rows;
        }
        result.transients = findTransients(backend(), result.series,
                                           noisePool(backend(), masked_->mask, settings_.fwhm), settings_.widths);
        result.map = {transientsName, {}, result.transients.z, result.transients.z};
        return result;
    });
    results_.searched = searched->series;
    results_.transients = {searched.value, &searched->transients};
    results_.maps.push_back({{searched.value, &searched->map}, {masked_.value, &masked_->mask}});
    origins_.push_back({results_.modelled->contrasts.size(), searched.number});
}

Resels Pipeline::Pass::resels(const Mask& mask) {
    if (settings_.job == Job::Threshold && !settings_.smoothness) {
        throw InputError("an rft threshold needs the smoothness of the residuals behind the map; give --smoothness MM",
                         "smoothness");
    }
    struct Smoothness {
        Resels resels;
        Facts facts;
    };
    return stage(Stage::Smoothness, "", std::tuple(masked_.number, fitNumbers_, anatomy_.number),
                 [&] {
                     const Geometry& grid = masked_->mask.geometry;
                     Point fwhmMm = Point::Constant(settings_.smoothness.value_or(0));
                     if (settings_.job != Job::Threshold) {
                         Point roughness = Point::Zero();
                         for (const RunFit& fit : results_.fits) {
                             roughness += estimateSmoothness(backend(), fit.residuals(backend(), true, 1),
                                                             masked_->mask, fit.basis.dof())
                                              .cwiseAbs2()
                                              .cwiseInverse();
                         }
                         fwhmMm = grid.voxelSize().cwiseQuotient(
                             (roughness / static_cast<double>(results_.fits.size())).cwiseSqrt());
                     }
                     // Resels do not change under an affine map, so they are counted where the smoothness was measured.
                     const Resels counts = reselsOf(masked_->mask, fwhmMm.cwiseQuotient(grid.voxelSize()));
                     const double covered =
                         &mask == &masked_->mask ? 1 : std::min(1.0, anatomy_->normalised->coverage());
                     return Smoothness{{counts[0], counts[1], counts[2], counts[3] * covered},
                                       {{"Smoothness",
                                         fmt::format("{:.3g} × {:.3g} × {:.3g} mm, {:.0f} resels", fwhmMm.x(),
                                                     fwhmMm.y(), fwhmMm.z(), counts[3] * covered),
                                         settings_.job == Job::Threshold ? "--smoothness" : "the residuals"}}};
                 })
        ->resels;
}

NullProblem Pipeline::Pass::nullProblem(std::size_t contrast) {
    const auto& weights = results_.modelled->model.weights[contrast];
    const bool isF = results_.modelled->contrasts[contrast].isF;
    if (settings_.job == Job::Group) return groupNull(backend(), results_.fits[0], weights[0], isF);
    NullProblem problem = firstLevelNull(backend(), results_.fits, weights, isF);
    if (anatomy_.value && anatomy_->normalised)
        problem.residuals = anatomy_->normalised->resampleResiduals(backend(), problem.residuals);
    return problem;
}

void Pipeline::Pass::infer(MapResult& result, MapOrigin origin) {
    Threshold threshold = threshold_;
    const bool hasResiduals = settings_.job != Job::Threshold && !result.isTransients();
    if (!hasResiduals &&
        (threshold.usesPermutations() || (threshold.method == Method::RandomField && result.isTransients()))) {
        if (settings_.job != Job::Analyze) {
            throw InputError(fmt::format("--threshold {} needs a model's residuals, which only analyze and group have",
                                         settings_.threshold),
                             "threshold");
        }
        threshold.method =
            Method::Bonferroni; // beside contrasts, transients get the familywise control that they allow
    }
    if (threshold.method == Method::T && result.isTransients()) threshold.method = Method::Z;
    const bool native = result.mask.get() == &masked_->mask;
    const auto graph = keyed(Stage::Threshold, native ? "=graph" : "=template graph",
                             std::tuple(masked_.number, anatomy_.number, threshold.connectivity),
                             [&] { return VoxelGraph(*result.mask, threshold.connectivity); });
    Corrections corrections;
    std::uint64_t testNumber = 0;
    if (threshold.method == Method::RandomField) corrections.resels = resels(*result.mask);
    if (threshold.usesPermutations()) {
        const auto test =
            stage(Stage::Permute, fmt::format("{} {}", origin.contrast, static_cast<int>(threshold.method)),
                  origin.number, [&] {
                      return permutationTest(backend(), nullProblem(origin.contrast), *result.map, *graph, threshold,
                                             settings_.permutations, settings_.seed, monitor_.nullSoFar);
                  });
        result.permutation = test.value;
        corrections.familywiseP = test->familywiseP;
        testNumber = test.number;
        addFacts({{"Shuffles", std::to_string(test->null.maxima.size() + 1),
                   test->null.exhaustive ? "all that exist" : fmt::format("seed {}", settings_.seed)}});
    }
    result.thresholded =
        keyed(Stage::Threshold, std::to_string(origin.contrast),
              std::tuple(origin.number, threshold, testNumber, corrections.resels),
              [&] { return applyThreshold(*result.map, *result.mask, *graph, threshold, corrections); })
            .value;
}

} // namespace boldscope
