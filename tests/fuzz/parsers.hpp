// Every reader of outside bytes that is written here, with what then uses its result.
#pragma once

#include <functional>
#include <string>
#include <vector>

#include "base/random.hpp"

namespace grouser {

struct Parser {
  std::string name;
  std::vector<std::string> samples;  ///< That it takes.
  /// Whatever the bytes, it returns or throws InputError.
  std::function<void(std::string_view)> read;
};

const std::vector<Parser>& parsers();

/// Makes one number extreme, as text or in binary. Changes of single bytes seldom do.
void stretch_a_number(std::string& bytes, Random& random);

}  // namespace grouser
