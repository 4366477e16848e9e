#include "import/height_image.hpp"

#define STB_IMAGE_IMPLEMENTATION
#define STB_IMAGE_STATIC
#define STBI_ONLY_PNG
#define STBI_NO_STDIO
#define STBI_NO_LINEAR
#define STBI_FAILURE_USERMSG
#include <stb_image.h>

#include <algorithm>
#include <array>
#include <cmath>
#include <memory>

#include "base/error.hpp"

namespace grouser {
namespace {

constexpr double max_pixels = 8200 * 8200;
constexpr int full = 0xFFFF;
constexpr int max_tint = full / 32;  // Between the channels of a pixel that is still grey.

}  // namespace

std::vector<Field> ImageScale::fields() {
  return {{"pixel_m", &pixel, "for a height map: the side of a pixel", 1e-4, 100},
          {"height_m", &white, "for a height map: the height of white above black", 1e-3, 1e4},
          {"black_unknown", &black_unknown, "for a height map: black was not seen"}};
}

float HeightImage::height_at(float x, float y) const {
  const float across = x / pixel;
  const float up = y / pixel;
  const bool inside = across >= 0 && across < columns && up >= 0 && up < rows;
  if (!inside) return NAN;
  const auto at = [&](float column, float row) {
    return heights[std::clamp<std::size_t>(std::max(row, 0.F), 0, rows - 1) * columns +
                   std::clamp<std::size_t>(std::max(column, 0.F), 0, columns - 1)];
  };
  const float nearest = at(across, up);
  const float left = std::floor(across - 0.5F);
  const float below = std::floor(up - 0.5F);
  std::array corners = {at(left, below), at(left + 1, below), at(left, below + 1),
                        at(left + 1, below + 1)};
  const float steepest = 2 * pixel + shade;
  for (float& corner : corners) corner = std::abs(corner - nearest) <= steepest ? corner : nearest;
  const float share = across - 0.5F - left;
  return std::lerp(std::lerp(corners[0], corners[1], share),
                   std::lerp(corners[2], corners[3], share), up - 0.5F - below);
}

HeightImage parse_height_image(std::string_view bytes, const std::string& source,
                               const ImageScale& scale) {
  const auto* const data = reinterpret_cast<const stbi_uc*>(bytes.data());
  const int size = static_cast<int>(bytes.size());
  HeightImage image;
  int channels = 0;
  if (stbi_info_from_memory(data, size, &image.columns, &image.rows, &channels) == 0)
    throw InputError("{}: not a PNG file", source);
  if (static_cast<double>(image.columns) * image.rows > max_pixels) {
    throw InputError("{}: has {} by {} pixels, and the limit is {:.0f} million", source,
                     image.columns, image.rows, max_pixels / 1e6);
  }
  if (scale.pixel == 0 || scale.white == 0) {
    throw InputError(
        "{}: a picture has no scale; give --pixel-m, the side of one of its {} by {} pixels, and "
        "--height-m, the height of white above black",
        source, image.columns, image.rows);
  }
  const std::unique_ptr<stbi_us, void (*)(void*)> pixels(
      stbi_load_16_from_memory(data, size, &image.columns, &image.rows, &channels, 4),
      stbi_image_free);
  if (!pixels) throw InputError("{}: cannot be read: {}", source, stbi_failure_reason());

  image.pixel = scale.pixel;
  image.shade = scale.white / (stbi_is_16_bit_from_memory(data, size) != 0 ? full : 0xFF);
  image.heights.reserve(static_cast<std::size_t>(image.columns) * image.rows);
  for (std::size_t row = image.rows; row-- > 0;) {
    for (int column = 0; column < image.columns; ++column) {
      const stbi_us* pixel = pixels.get() + 4 * (row * image.columns + column);
      const auto [darkest, lightest] = std::minmax({pixel[0], pixel[1], pixel[2]});
      const bool known = pixel[3] > full / 2 && (lightest > 0 || !scale.black_unknown);
      if (known && lightest - darkest > max_tint)
        throw InputError("{}: is in colour; a height map is grey, with white highest", source);
      image.heights.push_back(known ? scale.white * pixel[1] / full : NAN);
    }
  }
  return image;
}

}  // namespace grouser
