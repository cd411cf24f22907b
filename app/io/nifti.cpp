#include "app/io/nifti.hpp"

#include "app/io/gzip.hpp"
#include "app/io/neighbours.hpp"
#include "compute/core/error.hpp"

#include <atomic>
#include <cstring>
#include <nifti2_io.h>
#include <tbb/parallel_pipeline.h>

namespace boldscope {
namespace {

/// The lower-case .nii, .hdr or .img, under any .gz; else empty.
std::string imageExtension(const Path& path) {
    Path name = lowered(path.filename());
    if (name.extension() == ".gz") name = name.stem();
    const std::string extension = name.extension();
    return extension == ".nii" || extension == ".hdr" || extension == ".img" ? extension : "";
}

/// The other half of a hdr/img pair, compressed as this one is or else not.
Path partnerOf(Sources& sources, const Path& path, const std::string& extension) {
    std::string upper = extension;
    std::ranges::transform(upper, upper.begin(), [](char letter) { return std::toupper(letter); });
    const std::string own = path.extension() == ".gz" ? ".gz" : "";
    for (const std::string& ending : {extension + own, extension, extension + ".gz", upper}) {
        if (auto partner = findBeside(sources, path, stemOf(path) + ending)) return *partner;
    }
    refuse("is half of a pair, and {} is missing", stemOf(path) + extension);
}

template <class Stored> void convert(const std::uint8_t* bytes, const NiftiHeader& header, std::span<float> out) {
    // Whole blocks let the compiler vectorise; the caller's buffers are padded for them.
    using Wide = std::conditional_t<sizeof(Stored) <= 2 || std::is_same_v<Stored, float>, float, double>;
    const auto slope = static_cast<Wide>(header.slope);
    const auto intercept = static_cast<Wide>(header.intercept);
    for (std::size_t first = 0; first < out.size(); first += rowPadding) {
        Stored block[rowPadding];
        std::memcpy(block, bytes + first * sizeof(Stored), sizeof block);
        for (int i = 0; i < rowPadding; ++i)
            out.data()[first + i] = static_cast<float>(static_cast<Wide>(block[i]) * slope + intercept);
    }
    std::fill(out.data() + out.size(), out.data() + roundUp(std::ssize(out), rowPadding), 0.F);
}

void decode(std::uint8_t* bytes, const NiftiHeader& header, std::span<float> out, std::span<char> notFinite) {
    if (header.swapped && header.valueBytes > 1) nifti_swap_Nbytes(std::ssize(out), header.valueBytes, bytes);
    switch (header.dataType) {
    case DT_UINT8: convert<std::uint8_t>(bytes, header, out); break;
    case DT_INT8: convert<std::int8_t>(bytes, header, out); break;
    case DT_UINT16: convert<std::uint16_t>(bytes, header, out); break;
    case DT_INT16: convert<std::int16_t>(bytes, header, out); break;
    case DT_UINT32: convert<std::uint32_t>(bytes, header, out); break;
    case DT_INT32: convert<std::int32_t>(bytes, header, out); break;
    case DT_UINT64: convert<std::uint64_t>(bytes, header, out); break;
    case DT_INT64: convert<std::int64_t>(bytes, header, out); break;
    case DT_FLOAT32: convert<float>(bytes, header, out); break;
    case DT_FLOAT64: convert<double>(bytes, header, out); break;
    default: convert<long double>(bytes, header, out);
    }
    // Squares of anything larger would overflow.
    constexpr float largest = 1e15F;
    if (Eigen::ArrayXf::Map(out.data(), std::ssize(out)).abs().sum() < largest) return;
    for (std::size_t i = 0; i < out.size(); ++i) {
        if (std::abs(out[i]) < largest) continue;
        out[i] = missingValue;
        std::atomic_ref(notFinite[i]).store(1, std::memory_order_relaxed);
    }
}

Path dataFileOf(Sources& sources, const Path& path, const NiftiHeader& header) {
    return header.separateData && imageExtension(path) != ".img" ? partnerOf(sources, path, ".img") : path;
}

} // namespace

bool isImagePath(const Path& path) { return !imageExtension(path).empty(); }

std::string stemOf(const Path& path) { return lowered(path.extension()) == ".gz" ? path.stem().stem() : path.stem(); }

NiftiHeader readHeader(Sources& sources, const Path& path, HeaderForm form) {
    return withSubject(path, [&] {
        ByteStream stream(sources, imageExtension(path) == ".img" ? partnerOf(sources, path, ".hdr") : path);
        if (stream.capacity() == 0) refuse("is empty");
        std::vector<std::uint8_t> bytes(4);
        stream.read(bytes);
        bytes.resize(niftiHeaderBytes(bytes));
        stream.read(std::span(bytes).subspan(4));
        NiftiHeader header = parseNiftiHeader(bytes, form);
        header.geometry.space.origin = path;
        if (header.separateData) stream.finish();
        const Index needed = header.dataOffset + header.geometry.shape.voxels() * header.volumes * header.valueBytes;
        if (static_cast<std::uint64_t>(needed) > ByteStream(sources, dataFileOf(sources, path, header)).capacity()) {
            refuse("is cut short: its header calls for {} bytes", needed);
        }
        return header;
    });
}

void readVoxels(Sources& sources, const Path& path, const NiftiHeader& header, Out into, std::span<char> notFinite,
                const std::function<void(double)>& progress) {
    assert(arePadded(into));
    struct Piece {
        std::uint8_t* bytes;
        Index volume;
        Index first;
        Index count;
        std::function<void()> fill;
    };
    constexpr Index pieceVoxels = 256 << 10;
    constexpr Index inFlight = 6;
    const Index voxels = header.geometry.shape.voxels();
    const Index perVolume = divideUp(voxels, pieceVoxels);
    const auto staging =
        hostBuffer<std::uint8_t>(inFlight, roundUp(std::min(voxels, pieceVoxels), rowPadding) * header.valueBytes);
    withSubject(path, [&] {
        ByteStream stream(sources, dataFileOf(sources, path, header));
        stream.skip(header.dataOffset);
        Index next = 0;
        const auto read = [&](tbb::flow_control& control) {
            const Index first = next % perVolume * pieceVoxels;
            Piece piece{staging.row(next % inFlight), next / perVolume, first, std::min(pieceVoxels, voxels - first)};
            ++next;
            if (piece.volume == header.volumes) control.stop();
            else piece.fill = stream.reserve({piece.bytes, static_cast<std::size_t>(piece.count * header.valueBytes)});
            return piece;
        };
        const auto convertPiece = [&](const Piece& piece) {
            piece.fill();
            decode(piece.bytes, header, rowOf(into, piece.volume).subspan(piece.first, piece.count),
                   notFinite.subspan(piece.first));
            return piece.volume;
        };
        // Pieces leave in order, so a staging row is free again by the time its turn comes round.
        const auto retire = [&](Index volume) {
            if (progress) progress(static_cast<double>(volume) / static_cast<double>(header.volumes));
        };
        tbb::parallel_pipeline(inFlight, tbb::make_filter<void, Piece>(tbb::filter_mode::serial_in_order, read) &
                                             tbb::make_filter<Piece, Index>(tbb::filter_mode::parallel, convertPiece) &
                                             tbb::make_filter<Index, void>(tbb::filter_mode::serial_in_order, retire));
        stream.finish();
    });
}

Image readImage(Sources& sources, const Path& path, HeaderForm form) {
    const NiftiHeader header = readHeader(sources, path, form);
    if (header.volumes != 1) refuse("{}: has {} volumes where one is expected", path.string(), header.volumes);
    const Index voxels = header.geometry.shape.voxels();
    requireMemory(voxels * Index{sizeof(float)});
    Image image{header.geometry, std::vector<float>(roundUp(voxels, rowPadding))};
    std::vector<char> notFinite(voxels);
    readVoxels(sources, path, header, {image.values.data(), 1, voxels, std::ssize(image.values)}, notFinite);
    image.values.resize(voxels);
    return image;
}

std::string encodeVoxels(In volumes, const NiftiContent& content, std::string before) {
    const auto appendAs = [&]<class Stored>(Stored, const auto& convert) {
        const std::size_t start = before.size();
        before.resize(start + volumes.rows * volumes.columns * sizeof(Stored));
        auto* next = reinterpret_cast<Stored*>(before.data() + start);
        for (Index volume = 0; volume < volumes.rows; ++volume)
            next = std::ranges::transform(rowOf(volumes, volume), next, convert).out;
    };
    if (content.isMask) appendAs(bool{}, std::identity());
    else if (content.isShare) appendAs(std::uint8_t{}, [](float share) { return stepsOfShare * share + 0.5F; });
    else if (content.wholeNumbers) appendAs(std::int16_t{}, std::identity());
    else appendAs(float{}, std::identity());
    return before;
}

std::string encodeNifti(const NiftiHeader& like, In volumes, const NiftiContent& content) {
    return encodeVoxels(volumes, content, encodeNiftiHeader(like, volumes.rows, content));
}

std::string encodeNifti(const NiftiHeader& like, const std::vector<float>& volume, const NiftiContent& content) {
    return encodeNifti(like, In{volume.data(), 1, std::ssize(volume), 0}, content);
}

} // namespace boldscope
