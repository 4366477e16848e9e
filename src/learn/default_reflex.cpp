#include "learn/default_reflex.hpp"

#include "eval/stepfield.hpp"
#include "learn/governor_learning.hpp"
#include "learn/risk_learning.hpp"
#include "reflex/reflex_file.hpp"

namespace grouser {

std::string reflex_notice(const Robot& robot) {
  return has_flippers(robot) ? ""
                             : "The reflex of a robot with a single arm takes minutes to learn.\n";
}

std::string learn_default_reflex(const Robot& robot, const ReflexSettings& settings) {
  return has_flippers(robot) ? reflex_to_json(learn_risk(robot, settings), robot)
                             : reflex_to_json(learn_governor(robot, settings), robot);
}

}  // namespace grouser
