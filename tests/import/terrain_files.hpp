// Writers of the files that terrain comes in.
#pragma once

#include <fmt/format.h>
#include <zlib.h>
extern "C" {
#include <lzf.h>
}

#include <algorithm>
#include <functional>
#include <string>
#include <vector>

#include "perception/transform.hpp"

namespace grouser {

using Points = std::vector<Position>;

template <class Number>
std::string bytes_of(Number number, bool big_endian = false) {
  std::string bytes(reinterpret_cast<const char*>(&number), sizeof number);
  if (big_endian) std::ranges::reverse(bytes);
  return bytes;
}

/// Every three points are a triangle.
inline void add_box(Points& corners, Position low, Position high) {
  for (const int corner : {0, 2, 3, 0, 3, 1, 4, 5, 7, 4, 7, 6, 0, 1, 5, 0, 5, 4,
                           2, 6, 7, 2, 7, 3, 0, 4, 6, 0, 6, 2, 1, 3, 7, 1, 7, 5}) {
    corners.push_back({(corner & 1) != 0 ? high.x : low.x, (corner & 2) != 0 ? high.y : low.y,
                       (corner & 4) != 0 ? high.z : low.z});
  }
}

inline std::string stl_of(const Points& corners) {
  std::string file = std::string(80, ' ') + bytes_of<std::uint32_t>(corners.size() / 3);
  for (std::size_t i = 0; i < corners.size(); ++i) {
    if (i % 3 == 0) file.append(12, '\0');
    for (const double value : {corners[i].x, corners[i].y, corners[i].z})
      file += bytes_of<float>(value);
    if (i % 3 == 2) file.append(2, '\0');
  }
  return file;
}

/// In doubles, after a colour. As a mesh, every three points are a face.
inline std::string ply_of(const Points& points, const std::string& encoding, bool as_mesh) {
  const int faces = as_mesh ? static_cast<int>(points.size() / 3) : 0;
  std::string file = fmt::format(
      "ply\nformat {} 1.0\ncomment made up\nelement vertex {}\nproperty uchar red\nproperty double "
      "x\n"
      "property double y\nproperty double z\nelement face {}\nproperty list uchar int "
      "vertex_indices\nend_header\n",
      encoding, points.size(), faces);
  const auto record = [&](char first, const auto&... rest) {
    if (encoding == "ascii") {
      file += fmt::format("{} {} {} {}\r\n", int{first}, rest...);
    } else {
      ((file += first) += ... += bytes_of(rest, encoding == "binary_big_endian"));
    }
  };
  for (const Position& point : points) record(9, point.x, point.y, point.z);
  for (int i = 0; i < faces; ++i) record(3, 3 * i, 3 * i + 1, 3 * i + 2);
  return file;
}

/// With x and y in doubles, and padding before z.
inline std::string pcd_of(const Points& points, const std::string& encoding) {
  std::string file = fmt::format(
      "# .PCD v0.7\nVERSION 0.7\nFIELDS x y _ z\nSIZE 8 8 1 4\nTYPE F F U F\nCOUNT 1 1 3 1\nWIDTH "
      "{0}\n"
      "HEIGHT 1\nVIEWPOINT 5 5 5 0 1 0 0\nPOINTS {0}\nDATA {1}\n",
      points.size(), encoding);
  std::array<std::string, 4> fields;
  for (const Position& point : points) {
    const std::array<std::string, 4> record = {bytes_of(point.x), bytes_of(point.y), "pad",
                                               bytes_of<float>(point.z)};
    if (encoding == "ascii") file += fmt::format("{} {} 0 0 0 {}\n", point.x, point.y, point.z);
    for (int i = 0; i < 4 && encoding != "ascii"; ++i)
      (encoding == "binary" ? file : fields[i]) += record[i];
  }
  if (encoding != "binary_compressed") return file;
  const std::string data = fields[0] + fields[1] + fields[2] + fields[3];
  std::string packed(2 * data.size() + 16, '\0');
  packed.resize(lzf_compress(data.data(), data.size(), packed.data(), packed.size()));
  return file + bytes_of<std::uint32_t>(packed.size()) + bytes_of<std::uint32_t>(data.size()) +
         packed;
}

/// `shade(column, row)` is 0 to 1, with rows from the top. A `red` picture has only that channel.
inline std::string png_of(int columns, int rows, int bits,
                          const std::function<double(int, int)>& shade, bool red = false) {
  std::string data;
  for (int row = 0; row < rows; ++row) {
    data += '\0';
    for (int column = 0; column < columns; ++column) {
      const auto value = std::lround(shade(column, row) * ((1 << bits) - 1));
      data += bits == 8 ? bytes_of<std::uint8_t>(value) : bytes_of<std::uint16_t>(value, true);
      if (red) data.append(bits / 4, '\0');
    }
  }
  uLongf size = compressBound(data.size());
  std::string packed(size, '\0');
  compress(reinterpret_cast<Bytef*>(packed.data()), &size,
           reinterpret_cast<const Bytef*>(data.data()), data.size());
  const auto chunk = [](const std::string& body) {
    return bytes_of<std::uint32_t>(body.size() - 4, true) + body +
           bytes_of<std::uint32_t>(
               crc32(0, reinterpret_cast<const Bytef*>(body.data()), body.size()), true);
  };
  const std::string header = "IHDR" + bytes_of(columns, true) + bytes_of(rows, true) +
                             std::string{static_cast<char>(bits), red ? '\2' : '\0', 0, 0, 0};
  return "\x89PNG\r\n\x1A\n" + chunk(header) + chunk("IDAT" + packed.substr(0, size)) +
         chunk("IEND");
}

}  // namespace grouser
