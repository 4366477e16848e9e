#pragma once

#include <cctype>
#include <string>
#include <string_view>

namespace grouser {

inline std::string lower_case(std::string text) {
  for (char& letter : text)
    letter = static_cast<char>(std::tolower(static_cast<unsigned char>(letter)));
  return text;
}

/// Spreadsheets and some editors begin UTF-8 with this mark.
constexpr std::string_view without_byte_order_mark(std::string_view text) {
  return text.substr(text.starts_with("\xEF\xBB\xBF") ? 3 : 0);
}

}  // namespace grouser
