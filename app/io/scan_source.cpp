#include "app/io/scan_source.hpp"

#include "compute/core/error.hpp"
#include "compute/core/parallel.hpp"

namespace boldscope {

Scans NiftiScans::read(Sources& sources, const std::function<void(double)>& progress) const {
    // Each file has a type and a scale of its own. Its orientation no longer matters, so no conflict can be in the way.
    std::vector<NiftiHeader> headers;
    std::vector<Index> firstScans{0};
    for (const Path& file : files_) {
        headers.push_back(readHeader(sources, file, HeaderForm::Sform));
        firstScans.push_back(firstScans.back() + headers.back().volumes);
    }
    const Geometry& grid = header_.geometry;
    const auto hasOtherShape = [&](const NiftiHeader& header) { return header.geometry.shape != grid.shape; };
    if (firstScans.back() != count_ || std::ranges::any_of(headers, hasOtherShape))
        refuse("{}: changed while it was read", files_[0].string());

    Scans scans{.volumes = {grid, hostBuffer(count_, grid.shape.voxels())},
                .notFinite = std::vector<char>(grid.shape.voxels())};
    parallelFor(std::ssize(files_), [&](Index file) {
        readVoxels(sources, files_[file], headers[file],
                   scans.volumes.scans.slice(firstScans[file], headers[file].volumes), scans.notFinite, progress);
    });
    return scans;
}

} // namespace boldscope
