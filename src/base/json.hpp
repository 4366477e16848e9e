#pragma once

#include <nlohmann/json.hpp>

#include "base/error.hpp"

namespace grouser {

/// Keeps keys in order, and writes each float in the fewest digits that read back exactly.
using Json = nlohmann::basic_json<nlohmann::ordered_map, std::vector, std::string, bool,
                                  std::int64_t, std::uint64_t, float>;

/// Text that is not UTF-8, as a file's name may be, is written with replacement characters.
inline std::string to_text(const Json& json, int indent = -1) {
  return json.dump(indent, ' ', false, Json::error_handler_t::replace);
}

/// Throws InputError if the text nests deeper than `max_depth`, or has more than 1,000 keys. The
/// library's own parser takes any text, but copying a value recurses, and each key is sought among
/// those before it. Its way to watch the depth takes time with the square of a list's length.
void check_json_shape(std::string_view text, int max_depth);

/// For text from outside. Throws as above, and the library's exception at a syntax error.
template <class Document>
Document parse_json(std::string_view text, int max_depth) {
  check_json_shape(text, max_depth);
  return Document::parse(text);
}

/// The library's message without its "[json.exception...]" tag.
inline std::string reason_of(const nlohmann::json::exception& error) {
  const std::string message = error.what();
  return message.substr(message.find("] ") + 2, 200);
}

}  // namespace grouser
