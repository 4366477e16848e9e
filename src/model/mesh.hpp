#pragma once

#include <array>
#include <cstdint>
#include <vector>

namespace grouser {

/// Triangles in metres, with z up. Seen from outside, their corners run anticlockwise.
struct Mesh {
  std::vector<std::array<float, 3>> vertices;
  std::vector<std::array<std::uint32_t, 3>> triangles;
};

}  // namespace grouser
