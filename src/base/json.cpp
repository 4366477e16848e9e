#include "base/json.hpp"

namespace grouser {

void check_json_shape(std::string_view text, int max_depth) {
  constexpr int max_keys = 1000;
  int depth = 0;
  int keys = 0;
  bool quoted = false;
  for (std::size_t i = 0; i < text.size(); ++i) {
    const char letter = text[i];
    quoted = quoted != (letter == '"');
    if (quoted) {
      i += letter == '\\' ? 1 : 0;
    } else if (letter == '[' || letter == '{') {
      if (++depth > max_depth) throw InputError("nested deeper than {} levels", max_depth);
    } else if (letter == ']' || letter == '}') {
      --depth;
    } else if (letter == ':' && ++keys > max_keys) {
      throw InputError("has more than the limit of {} keys", max_keys);
    }
  }
}

}  // namespace grouser
