// Reflex files, which docs/reflex.md describes.
#pragma once

#include <string>

#include "reflex/governor.hpp"
#include "reflex/risk_reflex.hpp"
#include "reflex/thesis_reflex.hpp"

namespace grouser {

inline constexpr int reflex_format_version = 1;

std::string reflex_to_json(const RiskModel& model, const Robot& robot);
std::string reflex_to_json(const GovernorModel& model, const Robot& robot);
std::string reflex_to_json(const DistanceModel& model, Response response, const Robot& robot);

/// Throws InputError if the text is not a whole reflex of this version, was made for another
/// robot, or does not reproduce its own example.
std::unique_ptr<Reflex> parse_reflex(std::string_view json, const std::string& source,
                                     const Robot& robot);

}  // namespace grouser
