#pragma once

#include "control/policy.hpp"

namespace grouser {

/// As `load_policy`, for a robot's name or file. Where `robot` is empty, a policy file brings its
/// own: the side view that it was trained for. `default` is then NuBot's. Throws InputError.
Policy load_described_policy(const std::string& default_or_path, const std::string& robot);

}  // namespace grouser
