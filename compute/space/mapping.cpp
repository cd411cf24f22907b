#include "compute/space/mapping.hpp"

#include "compute/space/warp.hpp"

namespace boldscope {

Point Route::bent(Point point) const {
    for (const Bend& bend : bends_)
        point = through(bend.after, bend.backwards ? bend.warp->sourceOf(point) : (*bend.warp)(point));
    return point;
}

Route Route::inverse() const {
    Route back(first_.inverse());
    for (const Bend& bend : bends_) {
        Route undone(bend.after.inverse());
        undone.bends_ = {{.warp = bend.warp, .backwards = !bend.backwards}};
        back = undone.then(back);
    }
    return back;
}

Route Route::then(const Route& next) const {
    Route both = *this;
    Transform& last = bends_.empty() ? both.first_ : both.bends_.back().after;
    last = next.first_ * last;
    both.bends_.append_range(next.bends_);
    return both;
}

Transform Route::affinePart() const {
    Transform whole = first_;
    for (const Bend& bend : bends_) whole = bend.after * whole;
    return whole;
}

Mapping::Mapping(Space from, Space to, Route route)
    : from_(std::move(from)), to_(std::move(to)), route_(std::move(route)) {}

const Route& Mapping::route(const Space& from, const Space& to) const {
    if (from != from_) throw SpaceMismatch(from, from_);
    if (to != to_) throw SpaceMismatch(to_, to);
    return route_;
}

} // namespace boldscope
