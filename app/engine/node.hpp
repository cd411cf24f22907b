#pragma once

#include "app/engine/fact.hpp"
#include "app/engine/sources.hpp"
#include "compute/core/backend.hpp"

#include <any>
#include <concepts>

namespace boldscope {

/// A step's parameters and inputs, in a form that can be compared with those of any other step.
class Key {
public:
    template <std::equality_comparable Parts>
    explicit Key(Parts parts)
        : parts_(std::move(parts)), equal_([](const std::any& a, const std::any& b) {
              return *std::any_cast<Parts>(&a) == *std::any_cast<Parts>(&b);
          }) {}

    bool operator==(const Key& other) const {
        return parts_.type() == other.parts_.type() && equal_(parts_, other.parts_);
    }

private:
    std::any parts_;
    bool (*equal_)(const std::any&, const std::any&);
};

/// All that a value was made from, and what was noted on the way. It stands for the value in the keys of later steps,
/// and lives on if the value itself is dropped.
struct Origin {
    Key key;
    Shared<Sources> sources;
    std::shared_ptr<Backend> backend; ///< It is null if the step used none. Back ends round differently.
    Facts facts;
    std::vector<Timing> timings; ///< The first is that of the whole step.
};

/// How a node appears in the key of a step that takes it as an input.
struct NodeKey {
    Shared<Origin> origin;
    std::ptrdiff_t offset = 0; ///< It tells the members of one value apart.
    bool operator==(const NodeKey&) const = default;
};

/// A value that a step has made, together with its key. Holding the node keeps the value in memory.
template <class T> class Node {
public:
    Node() = default;
    Node(Shared<T> value, NodeKey key) : value_(std::move(value)), key_(std::move(key)) {}

    const T& operator*() const { return *value_; }
    const T* operator->() const { return value_.get(); }
    /// Returns one item of a value that is a list.
    const auto& operator[](std::size_t index) const { return (*value_)[index]; }
    /// Returns the value, which is null in an empty node.
    const Shared<T>& value() const { return value_; }
    const NodeKey& key() const { return key_; }

    /// Returns one member as a node of its own, for a step that needs no more than that.
    template <class Member, class Owner> Node<Member> member(Member Owner::* pointer) const {
        const Member& part = (*value_).*pointer;
        const auto offset = reinterpret_cast<const char*>(&part) - reinterpret_cast<const char*>(value_.get());
        return {{value_, &part}, {key_.origin, key_.offset + offset}};
    }

private:
    Shared<T> value_;
    NodeKey key_;
};

/// A node that a workflow has no more use for. See Executor::offer.
template <class T> struct Offered {
    Node<T> node;
};

/// What a step receives for an offered node.
template <class T> struct Lent {
    const T& value;
    bool mayOverwrite; ///< If so, nothing else holds the value, and the step may put its result in the value's buffers.
};

} // namespace boldscope
