#include "compute/space/mapping.hpp"

namespace boldscope {

Mapping::Mapping(Space from, Space to, Transform affine)
    : from_(std::move(from)), to_(std::move(to)), affine_(std::move(affine)) {}

Mapping Mapping::then(const Mapping& next) const { return {from_, next.to_, next.affine(to_, next.to_) * affine_}; }

const Transform& Mapping::affine(const Space& from, const Space& to) const {
    if (from != from_) throw SpaceMismatch(from, from_);
    if (to != to_) throw SpaceMismatch(to_, to);
    return affine_;
}

} // namespace boldscope
