#pragma once

#include <string>

#include "reflex/reflex.hpp"

namespace grouser {

/// The reflex that a user's word names: a reflex file, `default` for the one shipped for this
/// robot, or `none`, which gives null. Throws InputError.
std::unique_ptr<Reflex> make_reflex(const std::string& file_default_or_none, const Robot& robot);

}  // namespace grouser
