#include "app/io/transforms.hpp"

#include "app/io/table.hpp"

#include <fmt/core.h>

namespace boldscope {

std::string formatTransforms(const std::vector<Transform>& transforms) {
    std::vector<std::string> header;
    for (int i = 0; i < 12; ++i) header.push_back(fmt::format("m{}{}", i / 4 + 1, i % 4 + 1));
    Matrix rows(transforms.size(), 12);
    for (Index scan = 0; scan < rows.rows(); ++scan)
        rows.row(scan) = transforms[scan].affine().reshaped<Eigen::RowMajor>().transpose();
    return formatTable(header, rows);
}

std::string formatItkTransform(const Transform& toSource) {
    // ITK's x runs to the left and its y backwards.
    const Eigen::DiagonalMatrix<double, 3> flip(-1, -1, 1);
    const Transform lps = flip * toSource * flip;
    std::string numbers;
    for (int i = 0; i < 12; ++i) numbers += fmt::format(" {:.10g}", i < 9 ? lps(i / 3, i % 3) : lps(i - 9, 3));
    return "#Insight Transform File V1.0\n#Transform 0\nTransform: AffineTransform_double_3_3\nParameters:" + numbers +
           "\nFixedParameters: 0 0 0\n";
}

} // namespace boldscope
