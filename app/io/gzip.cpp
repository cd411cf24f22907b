#include "app/io/gzip.hpp"

#include "compute/core/error.hpp"
#include "compute/core/parallel.hpp"

#include <isa-l/igzip_lib.h>
#include <numeric>
#include <utility>

namespace boldscope {
namespace {

constexpr std::size_t chunkBytes = 256 << 10;
constexpr int gzipMagic = 0x1F;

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

ByteStream::ByteStream(Sources& sources, const Path& path) : file_(sources, path), input_(1) {
    // The first byte tells gzip from the rest. It is kept, since a SourceFile hands out each byte once.
    position_ = static_cast<std::int64_t>(file_.readAt(0, input_));
    firstByteWaits_ = position_ > 0 && input_[0] != gzipMagic;
    if (position_ == 0 || firstByteWaits_) return;
    input_.resize(chunkBytes);
    state_ = std::make_unique<inflate_state>();
    isal_inflate_init(state_.get());
    state_->crc_flag = ISAL_GZIP;
    state_->next_in = input_.data();
    state_->avail_in = 1;
}

ByteStream::~ByteStream() = default;

std::size_t ByteStream::inflate(std::span<std::uint8_t> out) {
    inflate_state& state = *state_;
    state.next_out = out.data();
    state.avail_out = out.size();
    while (state.avail_out > 0) {
        if (state.avail_in == 0) {
            state.next_in = input_.data();
            state.avail_in = file_.readAt(position_, input_);
            position_ += state.avail_in;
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

std::function<void()> ByteStream::reserve(std::span<std::uint8_t> out) {
    const auto require = [](std::size_t got, std::size_t wanted) {
        if (got < wanted) refuse("is cut short: it holds less than its header says");
    };
    if (state_) {
        require(inflate(out), out.size());
        return [] {};
    }
    if (!out.empty() && std::exchange(firstByteWaits_, false)) {
        out[0] = input_[0];
        out = out.subspan(1);
    }
    const std::int64_t offset = std::exchange(position_, position_ + std::ssize(out));
    return [=, this] { require(file_.readAt(offset, out), out.size()); };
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
    file_.finish();
}

std::uint64_t ByteStream::capacity() const {
    constexpr std::uint64_t bestRatioOfDeflate = 1032;
    return file_.size() * (state_ ? bestRatioOfDeflate : 1);
}

std::string gzipped(std::string_view bytes) {
    constexpr Index memberBytes = 16 << 20;
    std::vector<std::string> members(divideUp(std::ssize(bytes), memberBytes));
    parallelFor(std::ssize(members),
                [&](Index i) { members[i] = gzipMember(bytes.substr(i * memberBytes, memberBytes)); });
    return std::accumulate(members.begin(), members.end(), std::string());
}

} // namespace boldscope
