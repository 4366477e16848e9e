// The policy file. docs/formats.md describes it.
#pragma once

#include "control/policy.hpp"

namespace grouser {

std::string policy_to_json(const Policy& policy);

/// Throws InputError unless the file is whole, of a known version, made for `robot`, and turns its
/// example input into its example output.
Policy parse_policy(std::string_view json, const std::string& source, const Robot& robot);

/// The policy in a file, or for the name `default`, the one shipped for that robot.
Policy load_policy(const std::string& default_or_path, const Robot& robot);

}  // namespace grouser
