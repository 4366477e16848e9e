#pragma once

#include <gmock/gmock.h>

#include <string>

#include "base/error.hpp"

namespace grouser {

using testing::AllOf;
using testing::HasSubstr;

/// The text of the InputError that `action` throws, or "no error".
template <class Action>
std::string error_of(Action action) {
  try {
    action();
  } catch (const InputError& error) {
    return error.what();
  }
  return "no error";
}

/// `text` with the first `old_part` replaced. The part must be there.
inline std::string replaced(std::string text, const std::string& old_part,
                            const std::string& new_part) {
  return text.replace(text.find(old_part), old_part.size(), new_part);
}

}  // namespace grouser
