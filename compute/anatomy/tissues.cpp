#include "compute/anatomy/tissues.hpp"

#include "compute/core/error.hpp"
#include "compute/core/linear_algebra.hpp"
#include "compute/preprocess/brain_mask.hpp"

#include <Eigen/Cholesky>

namespace boldscope {
namespace {

/// It has a number for each tissue.
using PerTissue = Eigen::Array3f;

constexpr int biasDegree = 4;
constexpr int biasTerms = (biasDegree + 1) * (biasDegree + 2) * (biasDegree + 3) / 6;
using BiasTerms = Eigen::Matrix<float, biasTerms, 1>;

/// Returns the monomials of a place in a grid, whose coordinates count from −1 to 1.
BiasTerms biasTermsAt(const Geometry& grid, const Point& place) {
    const Eigen::Array3f at = (2 * place.array() / grid.extent().array() - 1).cast<float>();
    std::array<Eigen::Array3f, biasDegree + 1> powers{Eigen::Array3f::Ones()};
    for (int i = 1; i <= biasDegree; ++i) powers[i] = powers[i - 1] * at;
    BiasTerms terms;
    for (int z = 0, term = 0; z <= biasDegree; ++z) {
        for (int y = 0; y + z <= biasDegree; ++y) {
            for (int x = 0; x + y + z <= biasDegree; ++x) terms[term++] = powers[x].x() * powers[y].y() * powers[z].z();
        }
    }
    return terms;
}

/// The brightness of each tissue, and the field that shades them all.
struct TissueModel {
    PerTissue means;
    PerTissue spreads;
    BiasTerms logBias = BiasTerms::Zero();

    /// Returns the probability of each tissue in a voxel of this corrected brightness.
    PerTissue classify(float brightness, const PerTissue& prior) const {
        // A wider Gaussian must not claim what is darker than fluid, or brighter than white matter.
        PerTissue distance = (brightness - means) / spreads;
        distance[0] = std::max(distance[0], 0.F);
        distance[2] = std::min(distance[2], 0.F);
        const PerTissue logDensity = -0.5F * distance.square();
        const PerTissue density = prior * (logDensity - logDensity.maxCoeff()).exp() / spreads;
        return density / density.sum();
    }
};

/// Some of a brain's voxels, which are enough to fit the model to.
struct TissueSample {
    Eigen::ArrayXf values;
    Eigen::Array3Xf priors;
    Matrix terms; ///< Monomials are so alike that their normal equations need double precision.
};

TissueModel fitTissueModel(const TissueSample& sample) {
    constexpr int rounds = 12;
    const std::vector<float> all(sample.values.begin(), sample.values.end());
    TissueModel model{.means = {quantile(all, 0.05), quantile(all, 0.45), quantile(all, 0.87)}};
    const float range = model.means.maxCoeff() - model.means.minCoeff();
    if (!(range > 0)) refuse("the T1 has one brightness throughout the brain");
    model.spreads.setConstant(range / 6);
    Eigen::Array3Xf shares(tissueCount, sample.values.size());
    for (int round = 0; round < rounds; ++round) {
        const Eigen::ArrayXf corrected =
            sample.values * (-sample.terms.transpose() * model.logBias.cast<double>()).cast<float>().array().exp();
        parallelFor(corrected.size(),
                    [&](Index i) { shares.col(i) = model.classify(corrected[i], sample.priors.col(i)); });
        // Fluid is too dark to say anything of the field. Each other tissue counts by its precision on a log scale.
        Eigen::ArrayXf weights = Eigen::ArrayXf::Zero(corrected.size());
        Eigen::ArrayXf misfits = weights;
        for (int tissue = 0; tissue < tissueCount; ++tissue) {
            const Eigen::ArrayXf share = shares.row(tissue);
            const float total = std::max(share.sum(), 1.F);
            const float mean = model.means[tissue] = (share * corrected).sum() / total;
            const float variance = (share * (corrected - mean).square()).sum() / total;
            const float spread = model.spreads[tissue] = std::max(std::sqrt(variance), range / 100);
            if (static_cast<Tissue>(tissue) == Tissue::Fluid) continue;
            weights += share * (mean * mean / (spread * spread));
            // Vessels and fat are far brighter than any tissue, and would bend the field.
            misfits += share * (mean / spread) * ((corrected - mean) / spread).max(-3).min(3);
        }
        Matrix normal = sample.terms * weights.matrix().cast<double>().asDiagonal() * sample.terms.transpose();
        normal.diagonal().array() += 1e-7 * normal.trace() + 1e-30;
        model.logBias += normal.llt().solve(sample.terms * misfits.matrix().cast<double>()).cast<float>();
    }
    return model;
}

} // namespace

Image Tissues::mask() const {
    return Image::of(corrected.geometry, [this](Index voxel, const Point& /*place*/) {
        return std::ranges::any_of(probabilities, [=](const Image& image) { return image.values[voxel] > 0; }) ? 1.F
                                                                                                               : 0.F;
    });
}

Tissues segment(const Image& t1, const Mapping& toTemplate, const TissuePriors& priors, const Image* lesion) {
    // The warp is not exact, so no tissue is ruled out anywhere.
    constexpr float leastPrior = 0.15F;
    constexpr Index sampleVoxels = 20000;
    const Geometry& grid = t1.geometry;
    const Geometry& standard = priors.brain.geometry;
    Tissues result{.corrected = {grid, std::vector<float>(t1.values.size())}};
    result.probabilities.fill(result.corrected);

    // Until the model is known, the result's images hold the priors.
    const Route toStandard = voxelRoute(grid, toTemplate, standard);
    const auto priorAt = [&](Index voxel) {
        const auto& images = result.probabilities;
        return PerTissue(images[0].values[voxel], images[1].values[voxel], images[2].values[voxel]);
    };
    const auto store = [&](Index voxel, const PerTissue& values) {
        for (int tissue = 0; tissue < tissueCount; ++tissue)
            result.probabilities.at(tissue).values[voxel] = values[tissue];
    };
    // Going through the warp is slow, so a coarse grid first tells where the brain may be.
    const Image coarse = priors.brain.onGrid(grid.coarsened(4), toTemplate);
    std::vector<char> mayBeBrain(coarse.values.size());
    std::ranges::transform(coarse.values, mayBeBrain.begin(), [](float value) { return value > 0; });
    mayBeBrain = dilated(dilated(mayBeBrain, coarse.geometry.shape), coarse.geometry.shape);
    const Route toCoarse = voxelRoute(grid, Mapping(grid.space), coarse.geometry);
    grid.forVoxels([&](Index voxel, const Point& place) {
        if (mayBeBrain[coarse.geometry.nearest(toCoarse(place))] == 0) return;
        const Point there = toStandard(place);
        if (!(standard.interpolate(there, [&](Index at) { return priors.brain.values[at] > 0 ? 1.F : 0.F; }) > 0.5F))
            return;
        const float grey = priors.grey != nullptr ? priors.grey->sample(there) : 1.F / tissueCount;
        const float white = priors.white != nullptr ? priors.white->sample(there) : 1.F / tissueCount;
        store(voxel, PerTissue(std::max(1 - grey - white, 0.F), grey, white) + leastPrior);
    });

    std::vector<Index> chosen;
    for (Index voxel = 0; voxel < grid.shape.voxels(); voxel += (grid.shape.voxels() / (5 * sampleVoxels)) | 1) {
        if (priorAt(voxel)[0] > 0 && t1.values[voxel] != 0 && (lesion == nullptr || lesion->values[voxel] == 0))
            chosen.push_back(voxel);
    }
    if (std::ssize(chosen) < Index{10} * biasTerms) refuse("too little of the brain is left to tell its tissues apart");
    const Index count = std::ssize(chosen);
    TissueSample sample{Eigen::ArrayXf(count), Eigen::Array3Xf(tissueCount, count), {biasTerms, count}};
    for (Index i = 0; i < count; ++i) {
        sample.values[i] = t1.values[chosen[i]];
        sample.priors.col(i) = priorAt(chosen[i]);
        sample.terms.col(i) = biasTermsAt(grid, grid.place(chosen[i]).cast<double>()).cast<double>();
    }
    const TissueModel model = fitTissueModel(sample);

    grid.forVoxels([&](Index voxel, const Point& place) {
        if (priorAt(voxel)[0] == 0) return;
        result.corrected.values[voxel] = t1.values[voxel] * std::exp(-model.logBias.dot(biasTermsAt(grid, place)));
        store(voxel, model.classify(result.corrected.values[voxel], priorAt(voxel)));
    });
    return result;
}

} // namespace boldscope
