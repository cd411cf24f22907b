#include "app/io/gzip.hpp"

#include "compute/core/error.hpp"
#include "compute/core/parallel.hpp"

#include <isa-l/crc.h>
#include <isa-l/igzip_lib.h>
#include <numeric>
#include <zlib.h>

namespace boldscope {
namespace {

constexpr std::size_t chunkBytes = 256 << 10;
constexpr int gzipMagic = 0x1F;

std::size_t readSome(std::ifstream& file, std::span<std::uint8_t> out) {
    return file.read(reinterpret_cast<char*>(out.data()), static_cast<std::streamsize>(out.size())).gcount();
}

std::string gzipMember(std::string_view bytes) {
    std::vector<std::uint8_t> workspace(ISAL_DEF_LVL1_DEFAULT);
    std::string out(bytes.size() + bytes.size() / 64 + 1024, '\0');
    const auto stream = std::make_unique<isal_zstream>();
    isal_deflate_stateless_init(stream.get());
    stream->gzip_flag = IGZIP_GZIP;
    stream->level = 1;
    stream->level_buf = workspace.data();
    stream->level_buf_size = workspace.size();
    stream->end_of_stream = 1;
    stream->next_in = reinterpret_cast<std::uint8_t*>(const_cast<char*>(bytes.data()));
    stream->avail_in = bytes.size();
    stream->next_out = reinterpret_cast<std::uint8_t*>(out.data());
    stream->avail_out = out.size();
    if (isal_deflate_stateless(stream.get()) != COMP_OK) throw std::runtime_error("compression failed");
    out.resize(stream->total_out);
    return out;
}

} // namespace

ByteStream::ByteStream(const Path& path) {
    std::error_code error;
    fileBytes_ = std::filesystem::file_size(path, error);
    if (error) refuse("cannot be read: {}", error.message());
    file_.open(path, std::ios::binary);
    if (!file_) refuse("cannot be opened for reading");
    if (file_.peek() != gzipMagic) return;
    input_.resize(chunkBytes);
    state_ = std::make_unique<inflate_state>();
    isal_inflate_init(state_.get());
    state_->crc_flag = ISAL_GZIP;
}

ByteStream::~ByteStream() = default;

std::size_t ByteStream::inflate(std::span<std::uint8_t> out) {
    inflate_state& state = *state_;
    state.next_out = out.data();
    state.avail_out = out.size();
    while (state.avail_out > 0) {
        if (state.avail_in == 0) {
            state.next_in = input_.data();
            state.avail_in = readSome(file_, input_);
        }
        const bool exhausted = state.avail_in == 0;
        if (state.block_state == ISAL_BLOCK_FINISH) {
            if (exhausted || *state.next_in != gzipMagic) break;
            isal_inflate_reset(&state); // another member follows
        }
        const auto before = state.avail_out;
        if (isal_inflate(&state) != ISAL_DECOMP_OK) refuse("is damaged: its gzip data does not check out");
        if (exhausted && state.avail_out == before && state.block_state != ISAL_BLOCK_FINISH) {
            refuse("is cut short: its gzip data ends too soon");
        }
    }
    return out.size() - state.avail_out;
}

void ByteStream::read(std::span<std::uint8_t> out) {
    if ((state_ ? inflate(out) : readSome(file_, out)) < out.size())
        refuse("is cut short: it holds less than its header says");
}

void ByteStream::skip(std::uint64_t bytes) {
    std::vector<std::uint8_t> ignored(std::min<std::uint64_t>(bytes, chunkBytes));
    for (; bytes > 0; bytes -= std::min(bytes, ignored.size()))
        read(std::span(ignored).first(std::min(bytes, ignored.size())));
}

void ByteStream::finish() {
    std::vector<std::uint8_t> ignored(4096);
    while (state_ && inflate(ignored) > 0) {
    }
}

std::uint64_t ByteStream::capacity() const {
    constexpr std::uint64_t bestRatioOfDeflate = 1032;
    return fileBytes_ * (state_ ? bestRatioOfDeflate : 1);
}

std::string gzipped(std::string_view bytes) {
    constexpr Index memberBytes = 16 << 20;
    std::vector<std::string> members(divideUp(std::ssize(bytes), memberBytes));
    parallelFor(std::ssize(members),
                [&](Index i) { members[i] = gzipMember(bytes.substr(i * memberBytes, memberBytes)); });
    return std::accumulate(members.begin(), members.end(), std::string());
}

std::uint32_t checksumOf(const Path& path) {
    constexpr Index pieceBytes = 64 * chunkBytes;
    std::error_code unreadable;
    const auto bytes = static_cast<Index>(std::filesystem::file_size(path, unreadable));
    std::vector<std::uint32_t> sums(unreadable ? 0 : divideUp(bytes, pieceBytes));
    const auto lengthOf = [&](Index piece) { return std::min(pieceBytes, bytes - piece * pieceBytes); };
    parallelFor(std::ssize(sums), [&](Index piece) {
        std::ifstream file(path, std::ios::binary);
        file.seekg(piece * pieceBytes);
        std::vector<std::uint8_t> chunk(chunkBytes);
        for (Index done = 0; done < lengthOf(piece); done += chunkBytes)
            sums[piece] = crc32_gzip_refl(sums[piece], chunk.data(), readSome(file, chunk));
    });
    std::uint32_t sum = 0;
    for (Index piece = 0; piece < std::ssize(sums); ++piece) sum = crc32_combine(sum, sums[piece], lengthOf(piece));
    return sum;
}

} // namespace boldscope
