#pragma once

#include "binding.hpp"
#include "io/drive_session.hpp"

namespace grouser {

/// `controller` may be None.
DriveSettings drive_settings(const py::object& controller, const py::dict& options);

}  // namespace grouser
