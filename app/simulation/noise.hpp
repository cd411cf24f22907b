#pragma once

#include "compute/core/linear_algebra.hpp"
#include "compute/space/geometry.hpp"

#include <boost/random/normal_distribution.hpp>
#include <random>

namespace boldscope {

/// Seeded standard normal values that are the same with every standard library.
class NormalDraws {
public:
    explicit NormalDraws(std::uint64_t seed) : engine_(seed) {}
    double operator()() { return normal_(engine_); }
    /// Returns three of them.
    Point point() {
        return Point::NullaryExpr([&] { return (*this)(); });
    }

private:
    std::mt19937_64 engine_;
    boost::random::normal_distribution<double> normal_;
};

/// The slow noise of a living brain, in the two respects in which it defeats a test that gives a voxel its neighbours'
/// spectrum. Each voxel has a rhythm of its own frequency and strength, which in a few is far stronger, as in vessels.
/// A few more rhythms are shared by networks across the brain. Its unit is a typical voxel's own standard deviation.
class BrainNoise {
public:
    BrainNoise(Index scans, double trSeconds, std::uint64_t seed);
    /// Returns the series of the voxel at a place, in millimetres.
    Vector at(const Point& place, NormalDraws& draws) const;

private:
    /// Returns a rhythm of unit variance, with a random frequency.
    Vector rhythm(NormalDraws& draws) const;

    Index scans_;
    double trSeconds_;
    Matrix networks_;        ///< Each has its series in a column.
    Eigen::Matrix4Xd waves_; ///< Each network's map is made of two plane waves, given by wave vector and phase.
};

} // namespace boldscope
