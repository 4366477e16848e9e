#pragma once

#include "base/lanes.hpp"

// Needs the vector types, so it follows highway.h.
#include <hwy/contrib/math/math-inl.h>

namespace grouser {

GROUSER_INLINE Register exponential(const Register& value) {
  return Register::make([&](int i) { return hn::Exp(FloatTag{}, value.parts[i]); });
}

GROUSER_INLINE Register logarithm(const Register& value) {
  return Register::make([&](int i) { return hn::Log(FloatTag{}, value.parts[i]); });
}

}  // namespace grouser
