#include "app/report/matrices.hpp"

namespace boldscope {

Picture designPicture(const Design& design) {
    const Matrix kept = design.keptRows();
    if (kept.size() == 0) return {};
    const Vector largest = kept.cwiseAbs().colwise().maxCoeff().transpose().cwiseMax(1e-300);
    return heatMap(static_cast<int>(kept.rows()), static_cast<int>(kept.cols()), ColourMap::named("diverging"), -1.2,
                   1.2, [&](int scan, int column) { return kept(scan, column) / largest[column]; });
}

Matrix columnCorrelations(const Design& design) {
    if (design.matrix.size() == 0) return {};
    Matrix centred = design.matrix.rowwise() - design.matrix.colwise().mean();
    for (auto column : centred.colwise()) column.normalize();
    return centred.transpose() * centred;
}

Picture carpetPicture(const std::vector<Quality>& runs) {
    Index scans = 0;
    for (const Quality& run : runs) scans += run.carpet.columns;
    Picture picture(static_cast<int>(scans), static_cast<int>(runs[0].carpet.rows));
    int left = 0;
    for (const Quality& run : runs) {
        const auto width = static_cast<int>(run.carpet.columns);
        // Voxels are stored from the bottom of the head up.
        picture.paste(heatMap(width, picture.height, ColourMap::named("grey"), -2.5, 2.5,
                              [&](int scan, int y) { return run.carpet.row(picture.height - 1 - y)[scan]; }),
                      left, 0);
        left += width;
    }
    return picture;
}

} // namespace boldscope
