#pragma once

#include "base/json.hpp"

namespace grouser {

/// Any bytes as one line of text between two tags.
inline std::string xml_text(std::string_view text) {
  // The way through JSON replaces what is not UTF-8, which would make the whole page unreadable.
  const auto valid = Json::parse(to_text(text)).get<std::string>();
  std::string safe;
  for (const char letter : valid) {
    if (letter == '<' || letter == '>' || letter == '&') {
      safe += letter == '<' ? "&lt;" : (letter == '>' ? "&gt;" : "&amp;");
    } else {
      safe += static_cast<unsigned char>(letter) < ' ' ? ' ' : letter;
    }
  }
  return safe;
}

}  // namespace grouser
