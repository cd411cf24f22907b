#pragma once

#include "compute/core/buffer.hpp"

#include <ranges>
#include <type_traits>

namespace boldscope {

/// The memory that a value takes. Values can share buffers, so those are listed and not just summed.
struct Footprint {
    Index ownBytes = 0; ///< These are on the host, and are shared with nothing.
    std::vector<std::weak_ptr<Memory>>
        allocations; ///< One that several of the value's buffers lie in is listed as often.

    /// Adds buffers, vectors of numbers, Eigen's matrices, or vectors of these.
    template <class... Parts> Footprint& add(const Parts&... parts) {
        (addOne(parts), ...);
        return *this;
    }

private:
    template <class T> void addOne(const Buffer<T>& buffer) {
        if (buffer.given()) allocations.push_back(buffer.memory());
    }
    template <class Container> void addOne(const Container& container) {
        if constexpr (std::is_arithmetic_v<std::remove_cvref_t<decltype(*container.data())>>) {
            ownBytes += static_cast<Index>(container.size() * sizeof(*container.data()));
        } else {
            for (const auto& item : container) addOne(item);
        }
    }
};

} // namespace boldscope
