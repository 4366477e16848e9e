// Explains why the flipper search found nothing, or may have missed flippers.
#pragma once

#include "import/robot_request.hpp"
#include "robot_import/figures.hpp"
#include "robot_import/flipper_search.hpp"

namespace grouser {

/// Throws InputError, naming the cause, unless `search` is complete and unambiguous. Adds a note to
/// `figures` for parts that may be flippers and are imported as chassis.
void check_flipper_search(const Description& description, const Posed& posed,
                          const FlipperSearch& search, const RobotRequest& request,
                          Figures& figures);

}  // namespace grouser
