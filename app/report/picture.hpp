#pragma once

#include "compute/core/view.hpp"

#include <array>
#include <string>
#include <vector>

namespace boldscope {

/// A pixel in sRGB.
struct Colour {
    std::uint8_t red = 0;
    std::uint8_t green = 0;
    std::uint8_t blue = 0;
    std::uint8_t alpha = 255;

    /// Returns this colour with another laid over it.
    Colour blendedWith(Colour top, float opacity) const {
        const int share = static_cast<int>(opacity * 256);
        const auto mix = [=](int under, int over) {
            return static_cast<std::uint8_t>(under + (over - under) * share / 256);
        };
        return {mix(red, top.red), mix(green, top.green), mix(blue, top.blue)};
    }
    bool operator==(const Colour&) const = default;
};

/// A picture whose pixels go row by row from the top.
struct Picture {
    int width = 0;
    int height = 0;
    std::vector<Colour> pixels;

    Picture() = default;
    Picture(int columns, int rows, Colour fill = {})
        : width(columns), height(rows), pixels(Index{columns} * rows, fill) {}
    Colour& at(Index x, Index y) { return pixels[y * width + x]; }
    Colour at(Index x, Index y) const { return pixels[y * width + x]; }
    /// Copies another picture into this one.
    void paste(const Picture& other, int left, int top);
};

/// Returns the bytes of a PNG file.
std::string encodePng(const Picture& picture);

/// Turns shares from 0 to 1 into colours.
class ColourMap {
public:
    /// Returns the map of one of the `names()`.
    static const ColourMap& named(const std::string& name);
    /// Returns the names of the maps that users can choose.
    static std::vector<std::string> names();

    /// Makes a map that runs through the stops at even steps of perceived colour.
    explicit ColourMap(const std::vector<std::uint32_t>& stops);
    /// Returns the colour of a share, which is clamped to the range.
    Colour at(float share) const {
        return table_[share > 0 ? static_cast<std::size_t>(std::min(share, 1.F) * 255) : 0];
    }

private:
    std::array<Colour, 256> table_;
};

/// Draws a pixel for each `valueAt(x, y)`, coloured from `low` to `high`.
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
