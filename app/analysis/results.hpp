#pragma once

#include "app/analysis/anatomy.hpp"
#include "app/analysis/designs.hpp"
#include "app/analysis/masking.hpp"
#include "app/io/standard_space.hpp"
#include "compute/algorithms/permutation.hpp"
#include "compute/algorithms/transients.hpp"

namespace boldscope {

template <class T> using Shared = std::shared_ptr<const T>;

/// The name of the map of transients among a result's maps. No contrast can have it.
inline constexpr const char* transientsName = "=transients";

struct MapResult {
    Shared<StatMap> map;
    Shared<Mask> mask;
    Shared<PermutationTest> permutation; ///< only under a permutation threshold
    Shared<Thresholded> thresholded;

    bool isTransients() const { return map->name == transientsName; }
    std::string title() const { return isTransients() ? "Transients" : map->name; }
};

/// All that one analysis found. Nothing in it changes afterwards, and what a job does not make is absent.
struct Results {
    Settings settings;
    Shared<Loaded> loaded;
    Shared<Motion> motion;
    Shared<ScanPlans> plans;
    Shared<Designs> designs;
    Shared<Modelled> modelled;
    Shared<std::vector<Volumes>> resampled; ///< on the back end; only kept for the window and for realign
    Shared<Masked> masked;
    Shared<std::vector<Quality>> quality;
    Shared<std::vector<Buffer<float>>> series; ///< on the back end: what is fitted, over the mask
    std::vector<RunFit> fits;
    Shared<Anatomy> anatomy;
    Shared<Transients> transients;
    Buffer<float> searched; ///< on the back end: the series in which transients were sought
    Shared<Atlas> atlas;    ///< only in MNI space
    std::vector<MapResult> maps;

    Facts facts;
    std::string backend;     ///< its description
    std::string backendKind; ///< cpu or cuda
    std::vector<Timing> timings;
    std::vector<Launch> launches;
    double totalUs = 0;

    /// The header that images on a mask's grid are written with.
    NiftiHeader headerFor(const Mask& mask) const {
        const NiftiHeader& native = motion ? motion->grid : loaded->runs[0].header;
        return mask.geometry.sameGrid(native.geometry) && settings.space == "native" ? native
                                                                                     : NiftiHeader::of(mask.geometry);
    }
    /// One more of the kind that holds the buffers, for a thread other than the pipeline's.
    std::shared_ptr<Backend> makeBackend() const { return backendKind == "cpu" ? makeCpuBackend() : makeCudaBackend(); }
    /// From a point of a map to the same point of the runs.
    Transform toRuns(const MapResult& result) const {
        return result.mask.get() == &masked->mask ? Transform::Identity() : anatomy->templateToRun;
    }
};

} // namespace boldscope
