#include "app/report/picture.hpp"

#include <Eigen/LU>
#include <map>
#include <png.h>

namespace boldscope {
namespace {

// Ottosson's Oklab, in which equal distances look equally different.
const Eigen::Matrix3d toCones{{0.4122214708, 0.5363325363, 0.0514459929},
                              {0.2119034982, 0.6806995451, 0.1073969566},
                              {0.0883024619, 0.2817188376, 0.6299787005}};
const Eigen::Matrix3d toLab{{0.2104542553, 0.7936177850, -0.0040720468},
                            {1.9779984951, -2.4285922050, 0.4505937099},
                            {0.0259040371, 0.7827717662, -0.8086757660}};
constexpr double displayGamma = 2.2;

Eigen::Vector3d labOf(std::uint32_t rgb) {
    const Eigen::Vector3d light = (Eigen::Array3d(rgb >> 16, rgb >> 8 & 255U, rgb & 255U) / 255).pow(displayGamma);
    return toLab * (toCones * light).array().pow(1.0 / 3).matrix();
}

Colour colourOf(const Eigen::Vector3d& lab) {
    const Eigen::Array3d light = toCones.inverse() * (toLab.inverse() * lab).array().cube().matrix();
    const auto levels = (255 * light.max(0).min(1).pow(1 / displayGamma)).round().cast<std::uint8_t>().eval();
    return {levels[0], levels[1], levels[2]};
}

const std::map<std::string, ColourMap>& colourMaps() {
    static const std::map<std::string, ColourMap> maps{
        {"grey", ColourMap({0x000000, 0xFFFFFF})},
        {"warm", ColourMap({0xB3261E, 0xE8590C, 0xFAA818, 0xFFF3A3})},
        {"cool", ColourMap({0x2B4BC4, 0x2F86E0, 0x4CC3EE, 0xC9FBFF})},
        {"red-yellow", ColourMap({0xFF0000, 0xFF8000, 0xFFFF00})},
        {"blue-cyan", ColourMap({0x0000FF, 0x0080FF, 0x00FFFF})},
        {"forest", ColourMap({0x3A1257, 0x34608D, 0x21A585, 0xF4E624})},
        {"ember", ColourMap({0x05040F, 0x5D1670, 0xC43C4E, 0xF98E12, 0xFCF8B0})},
        {"diverging", ColourMap({0x8FE0FF, 0x2B63C8, 0x17181C, 0xC4421C, 0xFFE08A})}};
    return maps;
}

} // namespace

void Picture::paste(const Picture& other, int left, int top) {
    for (Index y = 0; y < other.height; ++y)
        std::copy_n(&other.pixels[y * other.width], other.width, &at(left, top + y));
}

std::string encodePng(const Picture& picture) {
    png_image image{.version = PNG_IMAGE_VERSION,
                    .width = static_cast<png_uint_32>(picture.width),
                    .height = static_cast<png_uint_32>(picture.height),
                    .format = PNG_FORMAT_RGBA,
                    .flags = PNG_IMAGE_FLAG_FAST};
    png_alloc_size_t size = PNG_IMAGE_PNG_SIZE_MAX(image);
    std::string bytes(size, '\0');
    if (png_image_write_to_memory(&image, bytes.data(), &size, 0, picture.pixels.data(), 0, nullptr) == 0)
        throw std::runtime_error(image.message);
    bytes.resize(size);
    return bytes;
}

ColourMap::ColourMap(const std::vector<std::uint32_t>& stops) {
    std::vector<double> distances{0};
    for (std::size_t i = 1; i < stops.size(); ++i)
        distances.push_back(distances.back() + (labOf(stops[i]) - labOf(stops[i - 1])).norm());
    for (std::size_t level = 0; level < table_.size(); ++level) {
        const double distance = distances.back() * static_cast<double>(level) / 255;
        const auto next = std::lower_bound(distances.begin() + 1, distances.end() - 1, distance) - distances.begin();
        const double share = (distance - distances[next - 1]) / (distances[next] - distances[next - 1]);
        table_[level] = colourOf((1 - share) * labOf(stops[next - 1]) + share * labOf(stops[next]));
    }
}

const ColourMap& ColourMap::named(const std::string& name) {
    return colourMaps().at(colourMaps().contains(name) ? name : "grey");
}

std::vector<std::string> ColourMap::names() {
    std::vector<std::string> all;
    for (const auto& entry : colourMaps()) all.push_back(entry.first);
    return all;
}

} // namespace boldscope
