#include "control/controllers.hpp"

#include <filesystem>

#include "base/error.hpp"
#include "control/geometric.hpp"
#include "control/planner.hpp"
#include "control/policy_file.hpp"

namespace grouser {
namespace {

Pair<float> parse_angles(std::string_view text, const Robot& robot) {
  const std::size_t comma = text.find(',');
  const Pair<std::optional<double>> numbers = {
      parse_number(text.substr(0, comma)),
      comma == std::string_view::npos ? std::nullopt : parse_number(text.substr(comma + 1))};
  Pair<float> angles;
  for (const End end : ends) {
    if (!numbers[end])
      throw InputError("fixed:{} is not two angles in degrees, as in fixed:45,0", text);
    const Flipper& flipper = robot.flippers[end];
    angles[end] = static_cast<float>(*numbers[end] * degree);
    if (flipper.present() && (angles[end] < flipper.min_angle || angles[end] > flipper.max_angle)) {
      throw InputError("fixed:{} is outside the flipper's range of {:.0f} to {:.0f} degrees", text,
                       flipper.min_angle / degree, flipper.max_angle / degree);
    }
  }
  return angles;
}

}  // namespace

std::unique_ptr<Controller> make_controller(const std::string& name, const Robot& robot) {
  if (name == "fixed") {
    return std::make_unique<FixedController>(
        Pair<float>{robot.flippers[front].fixed_angle, robot.flippers[rear].fixed_angle});
  }
  if (constexpr std::string_view prefix = "fixed:"; name.starts_with(prefix)) {
    return std::make_unique<FixedController>(parse_angles(name.substr(prefix.size()), robot));
  }
  if (name == "geometric") return std::make_unique<GeometricController>(robot);
  if (name == "planner") return std::make_unique<PlannerController>(robot);
  if (std::error_code ignored;
      name != "default" && !std::filesystem::is_regular_file(name, ignored)) {
    const std::vector<std::string> known = {"default", "fixed", "geometric", "planner",
                                            name + "/policy.json"};
    throw InputError("controller {} is neither a policy file nor built in{}", name,
                     std::filesystem::exists(known.back(), ignored)
                         ? fmt::format("; did you mean {}?", known.back())
                         : suggestion(name, std::span(known).first(known.size() - 1)));
  }
  return std::make_unique<PolicyController>(std::make_shared<Policy>(load_policy(name, robot)),
                                            true);
}

}  // namespace grouser
