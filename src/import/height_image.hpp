#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "base/settings.hpp"

namespace grouser {

/// What a picture cannot say of itself.
struct ImageScale {
  float pixel = 0;
  float white = 0;
  bool black_unknown = false;

  /// The flags --pixel-m, --height-m and --black-unknown.
  std::vector<Field> fields();
};

/// Heights on a grid, with x to the right and y upwards from the picture's lower left corner.
struct HeightImage {
  int columns = 0;
  int rows = 0;
  float pixel = 0;
  float shade = 0;             ///< The height between two shades of grey.
  std::vector<float> heights;  ///< By rows, from the bottom. NaN is unknown.

  /// Blends neighbouring pixels, except across a step. NaN outside the picture.
  [[nodiscard]] float height_at(float x, float y) const;
};

/// A grey PNG of 8 or 16 bits, in which what is transparent is unknown. Throws InputError.
HeightImage parse_height_image(std::string_view bytes, const std::string& source,
                               const ImageScale& scale);

}  // namespace grouser
