// Robots, courses and moments as the pages read them. web/src/data.d.ts has their types.
#pragma once

#include "base/json.hpp"
#include "eval/trace.hpp"

namespace grouser {

Json robot_json(const Robot& robot);
/// x and z of each point in turn, in millimetres.
Json points_json(std::span<const Point> points);

/// Whole numbers: milliseconds, millimetres and tenths of a degree. The time, x, z, the pitch, its
/// rate, the front and rear angles, the commanded and requested speeds, and then the contacts.
std::vector<int> frame_of(const Moment& moment, float pitch_rate);
/// The profile that the moment brought. There must be one.
Json scan_json(const Moment& moment);

/// All of an episode, packed to about a kilobyte a second.
Json track_json(const Robot& robot, const Trace& trace);

}  // namespace grouser
