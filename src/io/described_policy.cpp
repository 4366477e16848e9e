#include "io/described_policy.hpp"

#include "base/error.hpp"
#include "base/files.hpp"
#include "base/json.hpp"
#include "control/learned_file.hpp"
#include "control/policy_file.hpp"

namespace grouser {
namespace {

/// The robot file that a policy's figures amount to, if the text has any.
std::optional<std::string> robot_toml_in(std::string_view text) {
  try {
    const Json file = parse_json<Json>(text, LearnedFormat::max_depth);
    std::string toml = fmt::format("name = {}\n", to_text(file.at("robot").at("name")));
    for (const auto& [key, value] : file.at("robot").at("figures").items())
      toml += fmt::format("{} = {}\n", key, to_text(value));
    return toml;
  } catch (const Json::exception&) {
    return std::nullopt;
  } catch (const InputError&) {
    return std::nullopt;
  }
}

}  // namespace

Policy load_described_policy(const std::string& default_or_path, const std::string& robot) {
  if (!robot.empty() || default_or_path == "default")
    return load_policy(default_or_path, load_robot(robot.empty() ? "nubot" : robot));
  const std::string text = read_file(default_or_path, 32 * mebibyte);
  const std::optional<std::string> toml = robot_toml_in(text);
  // With no robot in it, the file's own reader says best what is wrong.
  return parse_policy(text, default_or_path,
                      toml ? parse_robot(*toml, "the robot in " + default_or_path) : Robot{});
}

}  // namespace grouser
