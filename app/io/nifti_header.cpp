#include "app/io/nifti_header.hpp"

#include "app/io/text.hpp"
#include "compute/core/error.hpp"

#include <cstring>
#include <nifti2_io.h>

namespace boldscope {
namespace {

using RowMajor4 = Eigen::Matrix<double, 4, 4, Eigen::RowMajor>;

template <class Raw> Raw copyOf(std::span<const std::uint8_t> bytes) {
    Raw raw;
    std::memcpy(&raw, bytes.data(), sizeof raw);
    return raw;
}

bool usable(const Transform& transform) {
    const Point sizes = transform.linear().colwise().norm();
    return transform.matrix().allFinite() && sizes.minCoeff() > 1e-4 &&
           transform.matrix().cwiseAbs().maxCoeff() < 1e6 &&
           std::abs(transform.linear().determinant()) > 0.01 * sizes.prod();
}

template <class Raw> void readSize(const Raw& raw, NiftiHeader& header) {
    if (raw.dim[0] < 1 || raw.dim[0] > 7) refuse("has a damaged header: {} dimensions", Index{raw.dim[0]});
    std::array<Index, 8> size{1, 1, 1, 1, 1, 1, 1, 1};
    for (int axis = 1; axis <= raw.dim[0]; ++axis) {
        size[axis] = axis > 3 && raw.dim[axis] == 0 ? 1 : raw.dim[axis];
        if (size[axis] < 1 || size[axis] > (axis > 3 ? mostVolumes : mostVoxelsPerAxis)) {
            refuse("has a dimension of {}; the limits are {} voxels per axis and {} volumes", size[axis],
                   mostVoxelsPerAxis, mostVolumes);
        }
    }
    // AFNI keeps its sub-bricks in the fifth dimension.
    if ((size[4] > 1 && size[5] > 1) || size[6] > 1 || size[7] > 1) {
        refuse("has more than four dimensions ({}×{}×{}×{}×{}); save each component as a file of its own", size[1],
               size[2], size[3], size[4], size[5]);
    }
    header.geometry.shape = {static_cast<int>(size[1]), static_cast<int>(size[2]), static_cast<int>(size[3])};
    header.volumes = size[4] * size[5];
    const Index voxels = header.geometry.shape.voxels();
    if (voxels > mostVoxelsPerVolume || voxels * header.volumes > mostValues) {
        refuse("claims {}×{}×{}×{} values; the limits are 2²⁸ per volume and 2³⁵ in all", size[1], size[2], size[3],
               header.volumes);
    }
}

template <class Raw> void readStorage(const Raw& raw, NiftiHeader& header) {
    header.dataType = raw.datatype;
    int swapBytes = 0;
    nifti_datatype_sizes(raw.datatype, &header.valueBytes, &swapBytes);
    if (header.valueBytes == 0 || (header.valueBytes > 1 && swapBytes != header.valueBytes)) {
        refuse("holds values of type {}, which are not plain real numbers", header.dataTypeName());
    }
    const auto offset = static_cast<double>(raw.vox_offset);
    if (!(offset >= 0 && offset < 1e12)) refuse("has a damaged header: its data would start at byte {}", offset);
    header.dataOffset = std::max<Index>(static_cast<Index>(offset), header.separateData ? 0 : sizeof raw + 4);
    if (std::isfinite(raw.scl_slope) && raw.scl_slope != 0) {
        header.slope = raw.scl_slope;
        header.intercept = std::isfinite(raw.scl_inter) ? raw.scl_inter : 0;
    }
}

template <class Raw> Point voxelSizeOf(const Raw& raw) {
    return Point(raw.pixdim[1], raw.pixdim[2], raw.pixdim[3]).unaryExpr([](double size) {
        return std::abs(size) > 1e-4 && std::abs(size) < 1e4 ? std::abs(size) : 1;
    });
}

template <class Raw> void readOrientation(const Raw& raw, HeaderForm form, NiftiHeader& header) {
    const int unit = XYZT_TO_SPACE(raw.xyzt_units);
    const auto toMm = Eigen::Scaling(unit == NIFTI_UNITS_METER ? 1e3 : (unit == NIFTI_UNITS_MICRON ? 1e-3 : 1));
    const Point size = voxelSizeOf(raw);
    const nifti_dmat44 fromQuaternion =
        nifti_quatern_to_dmat44(raw.quatern_b, raw.quatern_c, raw.quatern_d, raw.qoffset_x, raw.qoffset_y,
                                raw.qoffset_z, size.x(), size.y(), size.z(), raw.pixdim[0] < 0 ? -1 : 1);
    const Transform qform = toMm * Transform(RowMajor4::Map(fromQuaternion.m[0]));
    Transform sform = Transform::Identity();
    for (int i = 0; i < 4; ++i) sform.affine().col(i) = toMm * Point(raw.srow_x[i], raw.srow_y[i], raw.srow_z[i]);
    bool hasQform = raw.qform_code > 0 && usable(qform);
    bool hasSform = raw.sform_code > 0 && usable(sform);
    if (hasQform && hasSform) {
        const bool conflict = qform.linear().determinant() * sform.linear().determinant() < 0;
        if (conflict && form == HeaderForm::Auto) {
            throw InputError("its sform and qform disagree on left and right; choose with --orientation sform or "
                             "--orientation qform",
                             "orientation");
        }
        hasSform = form != HeaderForm::Qform;
        hasQform = !conflict || !hasSform;
    }
    header.qformCode = hasQform ? raw.qform_code : 0;
    header.sformCode = hasSform ? raw.sform_code : 0;
    if (hasQform) header.qform = qform;
    header.geometry.space.code = static_cast<WorldCode>(
        std::min(hasSform ? header.sformCode : header.qformCode, static_cast<int>(WorldCode::Template)));
    header.orientationSource = hasSform ? "the sform" : "the qform";
    header.geometry.toWorld = hasSform ? sform : qform;
    if (hasSform || hasQform) return;
    header.orientationSource = "none in the header, so left and right are unknown";
    header.geometry.toWorld = Eigen::Scaling(Point(-size.x(), size.y(), size.z())) *
                              Eigen::Translation3d((Point::Ones() - header.geometry.extent()) / 2);
}

/// SPM leaves the intent unset, and writes "SPM{T_[73.0]}" or "SPM{F_[2.0,73.0]}".
std::optional<Distribution> fromDescription(const std::string& description) {
    if (!description.starts_with("SPM{")) return std::nullopt;
    const auto parts = splitList(description.substr(0, description.find('}')), "{_[,]");
    const auto number = [&](std::size_t index) { return parseNumber(parts[index]).value_or(0); };
    if (parts.size() == 3 && parts[1] == "T") return Distribution{StatisticKind::T, number(2)};
    if (parts.size() == 4 && parts[1] == "F") return Distribution{StatisticKind::F, number(3), number(2)};
    return std::nullopt;
}

template <class Raw> void readMeaning(const Raw& raw, NiftiHeader& header) {
    const int unit = XYZT_TO_TIME(raw.xyzt_units);
    header.trUnit = unit == 0 ? "" : nifti_units_string(unit);
    if (raw.dim[0] >= 4 && unit <= NIFTI_UNITS_USEC && std::isfinite(raw.pixdim[4]) && raw.pixdim[4] > 0) {
        // 2.4 in float32 is 2.4000001.
        const double stored = parseNumber(fmt::format("{:.7g}", double{raw.pixdim[4]})).value_or(0);
        header.trSeconds = stored / (unit == NIFTI_UNITS_MSEC ? 1e3 : (unit == NIFTI_UNITS_USEC ? 1e6 : 1));
    }
    header.sliceAxis = DIM_INFO_TO_SLICE_DIM(static_cast<unsigned char>(raw.dim_info)) - 1;
    // Slices outside slice_start to slice_end are padding, whose times nobody knows.
    const bool coversAll = header.sliceAxis >= 0 && raw.slice_start == 0 &&
                           (raw.slice_end == 0 || raw.slice_end == header.geometry.shape[header.sliceAxis] - 1);
    if (coversAll && raw.slice_code > 0 && raw.slice_code <= NIFTI_SLICE_ALT_DEC2) {
        header.sliceOrder = static_cast<SliceOrder>(raw.slice_code);
        if (raw.slice_duration > 0 && header.trSeconds > 0)
            header.sliceSeconds = raw.slice_duration / raw.pixdim[4] * header.trSeconds;
    }
    header.description.assign(raw.descrip, strnlen(raw.descrip, sizeof raw.descrip));
    header.distribution = fromDescription(header.description);
    if (raw.intent_code == NIFTI_INTENT_ZSCORE) header.distribution = Distribution{};
    if (raw.intent_code == NIFTI_INTENT_TTEST) header.distribution = Distribution{StatisticKind::T, raw.intent_p1};
    if (raw.intent_code == NIFTI_INTENT_FTEST)
        header.distribution = Distribution{StatisticKind::F, raw.intent_p2, raw.intent_p1};
}

template <class Raw> NiftiHeader interpret(Raw raw, int version, bool swapped, HeaderForm form) {
    NiftiHeader header{.format = version == 0 ? "Analyze 7.5" : fmt::format("NIfTI-{}", version), .swapped = swapped};
    header.separateData = version == 0 || raw.magic[1] != '+';
    if (version == 0) { // these bytes mean other things in Analyze
        raw.qform_code = raw.sform_code = 0;
        raw.intent_code = 0;
        raw.xyzt_units = 0;
        raw.dim_info = 0;
    }
    readSize(raw, header);
    readStorage(raw, header);
    readOrientation(raw, form, header);
    readMeaning(raw, header);
    return header;
}

void writeForms(const NiftiHeader& like, nifti_1_header& raw) {
    nifti_dmat44 matrix;
    RowMajor4::Map(matrix.m[0]) = like.qform.value_or(like.geometry.toWorld).matrix();
    std::array<double, 10> q{};
    nifti_dmat44_to_quatern(matrix, q.data(), &q[1], &q[2], &q[3], &q[4], &q[5], &q[6], &q[7], &q[8], &q[9]);
    const std::array fields{&raw.quatern_b, &raw.quatern_c, &raw.quatern_d, &raw.qoffset_x, &raw.qoffset_y,
                            &raw.qoffset_z, &raw.pixdim[1], &raw.pixdim[2], &raw.pixdim[3], &raw.pixdim[0]};
    for (std::size_t i = 0; i < q.size(); ++i) *fields[i] = static_cast<float>(q[i]);
    const std::array rows{raw.srow_x, raw.srow_y, raw.srow_z};
    for (int row = 0; row < 3; ++row)
        Eigen::RowVector4f::Map(rows[row]) = like.geometry.toWorld.matrix().row(row).cast<float>();
    raw.qform_code = static_cast<short>(like.qformCode);
    raw.sform_code = static_cast<short>(like.sformCode);
}

} // namespace

std::string NiftiHeader::dataTypeName() const { return lowered(nifti_datatype_string(dataType)); }

NiftiHeader NiftiHeader::of(const Geometry& geometry) {
    const int code = static_cast<int>(geometry.space.code);
    return {.geometry = geometry, .qformCode = code, .sformCode = code};
}

Index niftiHeaderBytes(std::span<const std::uint8_t> start) {
    const auto size = copyOf<std::uint32_t>(start);
    for (const std::uint32_t known : {sizeof(nifti_1_header), sizeof(nifti_2_header)}) {
        if (size == known || __builtin_bswap32(size) == known) return known;
    }
    refuse("is not a NIfTI or Analyze image");
}

NiftiHeader parseNiftiHeader(std::span<const std::uint8_t> bytes, HeaderForm form) {
    const bool swapped = copyOf<std::uint32_t>(bytes) != bytes.size();
    if (bytes.size() == sizeof(nifti_2_header)) {
        auto raw = copyOf<nifti_2_header>(bytes);
        if (swapped) nifti_swap_as_nifti2(&raw);
        return interpret(raw, 2, swapped, form);
    }
    auto raw = copyOf<nifti_1_header>(bytes);
    if (swapped) nifti_swap_as_nifti1(&raw);
    return interpret(raw, NIFTI_VERSION(raw) == 0 ? 0 : 1, swapped, form);
}

std::string encodeNiftiHeader(const NiftiHeader& like, Index volumes, const NiftiContent& content) {
    if (volumes > std::numeric_limits<short>::max())
        refuse("a written image may have 32767 volumes, and this has {}", volumes);
    nifti_1_header raw{};
    raw.sizeof_hdr = sizeof raw;
    const Shape shape = like.geometry.shape;
    std::array<Index, 8> size{volumes > 1 ? 4 : 3, shape.x, shape.y, shape.z, volumes, 1, 1, 1};
    if (content.isVectors) size = {5, shape.x, shape.y, shape.z, 1, volumes, 1, 1};
    const bool inBytes = content.isMask || content.isShare;
    std::ranges::transform(size, raw.dim, [](Index count) { return static_cast<short>(count); });
    raw.datatype = static_cast<short>(inBytes ? DT_UINT8 : (content.wholeNumbers ? DT_INT16 : DT_FLOAT32));
    raw.bitpix = static_cast<short>(inBytes ? 8 : (content.wholeNumbers ? 16 : 32));
    raw.vox_offset = sizeof raw + 4;
    raw.scl_slope = content.isShare ? 1 / stepsOfShare : 1;
    raw.xyzt_units = NIFTI_UNITS_MM | NIFTI_UNITS_SEC;
    raw.pixdim[4] = volumes > 1 ? static_cast<float>(like.trSeconds) : 0;
    raw.dim_info = static_cast<char>(FPS_INTO_DIM_INFO(0, 0, like.sliceAxis + 1));
    if (volumes > 1) {
        raw.slice_code = static_cast<char>(like.sliceOrder);
        raw.slice_duration = static_cast<float>(like.sliceSeconds);
    }
    writeForms(like, raw);
    if (content.isP) raw.intent_code = NIFTI_INTENT_PVAL;
    if (content.isVectors) raw.intent_code = NIFTI_INTENT_VECTOR;
    if (content.isLabels) raw.intent_code = NIFTI_INTENT_LABEL;
    if (content.distribution) {
        const auto [kind, dof, effectDof] = *content.distribution;
        raw.intent_code = std::array<short, 3>{NIFTI_INTENT_ZSCORE, NIFTI_INTENT_TTEST, NIFTI_INTENT_FTEST}.at(
            static_cast<std::size_t>(kind));
        raw.intent_p1 = static_cast<float>(kind == StatisticKind::F ? effectDof : dof);
        raw.intent_p2 = static_cast<float>(kind == StatisticKind::F ? dof : 0);
    }
    content.description.copy(raw.descrip, sizeof raw.descrip - 1);
    std::memcpy(raw.magic, "n+1", sizeof raw.magic);
    return std::string(reinterpret_cast<const char*>(&raw), sizeof raw) + std::string(4, '\0');
}

} // namespace boldscope
