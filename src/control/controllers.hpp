#pragma once

#include <string>

#include "control/controller.hpp"

namespace grouser {

/// The controller that a user's word names: `fixed`, `fixed:FRONT,REAR` in degrees, `geometric`,
/// `planner`, `default`, or a policy file. Throws InputError.
std::unique_ptr<Controller> make_controller(const std::string& name, const Robot& robot);

}  // namespace grouser
