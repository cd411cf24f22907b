#pragma once

#include "compute/core/view.hpp"

#include <array>
#include <string>
#include <vector>

namespace boldscope {

struct Colour {
    std::uint8_t red = 0;
    std::uint8_t green = 0;
    std::uint8_t blue = 0;
    std::uint8_t alpha = 255;

    Colour blendedWith(Colour top, float opacity) const {
        const int share = static_cast<int>(opacity * 256);
        const auto mix = [=](int under, int over) {
            return static_cast<std::uint8_t>(under + (over - under) * share / 256);
        };
        return {mix(red, top.red), mix(green, top.green), mix(blue, top.blue)};
    }
    bool operator==(const Colour&) const = default;
};

/// Rows from the top.
struct Picture {
    int width = 0;
    int height = 0;
    std::vector<Colour> pixels;

    Picture() = default;
    Picture(int columns, int rows, Colour fill = {})
        : width(columns), height(rows), pixels(Index{columns} * rows, fill) {}
    Colour& at(Index x, Index y) { return pixels[y * width + x]; }
    Colour at(Index x, Index y) const { return pixels[y * width + x]; }
    void paste(const Picture& other, int left, int top);
};

std::string encodePng(const Picture& picture);

class ColourMap {
public:
    /// One of `names()`.
    static const ColourMap& named(const std::string& name);
    static std::vector<std::string> names();

    /// Runs through the stops at even steps of perceived colour.
    explicit ColourMap(const std::vector<std::uint32_t>& stops);
    Colour at(float share) const {
        return table_[share > 0 ? static_cast<std::size_t>(std::min(share, 1.F) * 255) : 0];
    }

private:
    std::array<Colour, 256> table_;
};

/// A row of values per row of the picture, coloured from `low` to `high`.
template <class Value>
Picture heatMap(int width, int height, const ColourMap& colours, double low, double high, const Value& valueAt) {
    Picture picture(width, height);
    for (int y = 0; y < height; ++y) {
        for (int x = 0; x < width; ++x)
            picture.at(x, y) = colours.at(static_cast<float>((valueAt(x, y) - low) / (high - low)));
    }
    return picture;
}

} // namespace boldscope
