#pragma once

#include <charconv>
#include <cstdint>
#include <span>
#include <string>
#include <vector>

namespace grouser {

inline std::string to_hex(std::span<const std::byte> bytes) {
  std::string text;
  for (const std::byte byte : bytes) {
    for (const int shift : {4, 0}) text += "0123456789abcdef"[static_cast<int>(byte >> shift) & 15];
  }
  return text;
}

inline std::vector<std::byte> from_hex(const std::string& text) {
  std::vector<std::byte> bytes;
  for (std::size_t i = 0; i + 1 < text.size(); i += 2) {
    std::uint8_t value = 0;
    std::from_chars(&text[i], &text[i + 2], value, 16);
    bytes.push_back(std::byte{value});
  }
  return bytes;
}

}  // namespace grouser
