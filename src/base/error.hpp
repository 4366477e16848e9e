#pragma once

#include <fmt/core.h>

#include <stdexcept>
#include <utility>

namespace grouser {

/// Something that the user gave cannot be used. The text names the cause, and the place if any.
class InputError : public std::runtime_error {
 public:
  template <class... Arguments>
  explicit InputError(fmt::format_string<Arguments...> format, Arguments&&... arguments)
      : std::runtime_error(fmt::format(format, std::forward<Arguments>(arguments)...)) {}
};

}  // namespace grouser
