#pragma once

#include "control/policy.hpp"

namespace grouser {

/// An ONNX file that turns measurements in SI units into goal angles. docs/python.md describes it.
std::string policy_to_onnx(const Policy& policy);

}  // namespace grouser
