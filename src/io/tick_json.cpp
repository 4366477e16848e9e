#include "io/tick_json.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include "base/error.hpp"
#include "base/json.hpp"
#include "control/terrain_view.hpp"

namespace grouser {
namespace {

// Times need doubles.
using Line = nlohmann::json;

constexpr int max_depth = 4;
constexpr std::array<std::string_view, 5> operator_fields = {"speed", "turn", "stop", "auto",
                                                             "manual_flippers"};

/// Python and others write NaN and Infinity, which JSON lacks. Quoted, they parse.
std::string quote_non_finite(std::string_view line) {
  if (!line.contains("NaN") && !line.contains("Infinity")) return std::string(line);
  std::string quoted;
  bool in_text = false;
  for (std::size_t i = 0; i < line.size(); ++i) {
    const std::string_view rest = line.substr(i);
    const std::size_t word =
        rest.starts_with("NaN")
            ? 3
            : (rest.starts_with("Infinity") ? 8 : (rest.starts_with("-Infinity") ? 9 : 0));
    const std::size_t taken = in_text ? (line[i] == '\\' ? 2 : 1) : std::max<std::size_t>(word, 1);
    quoted += !in_text && word > 0 ? R"("NaN")" : rest.substr(0, taken);
    in_text = in_text != (line[i] == '"');
    i += taken - 1;
  }
  return quoted;
}

/// A sensor that has no value says null, which reads as not a number.
float number_of(const Line& value, std::string_view key) {
  if (value.is_number()) return static_cast<float>(std::clamp(value.get<double>(), -1e38, 1e38));
  if (value.is_null() || value == "NaN") return NAN;
  throw InputError("{} must be a number", key);
}

bool switch_of(const Line& value, std::string_view key) {
  if (!value.is_boolean()) throw InputError("{} must be true or false", key);
  return value.get<bool>();
}

template <std::size_t Count>
std::array<float, Count> numbers_of(const Line& value, std::string_view key) {
  if (!value.is_array() || value.size() != Count)
    throw InputError("{} must be a list of {} numbers", key, Count);
  std::array<float, Count> numbers;
  for (std::size_t i = 0; i < Count; ++i) numbers[i] = number_of(value[i], key);
  return numbers;
}

FourFlippers flippers_of(const Line& value, std::string_view key) {
  FourFlippers flippers;
  std::ranges::transform(numbers_of<flipper_count>(value, key), flippers.begin(), [](float angle) {
    return std::isnan(angle) ? std::nullopt : std::optional(angle);
  });
  return flippers;
}

Profile terrain_of(const Line& value, std::vector<float>& heights) {
  if (!value.is_object() || !value.contains("x0") || !value.contains("dx") ||
      !value.contains("z") || !value["z"].is_array()) {
    throw InputError("terrain must have x0, dx and a list z");
  }
  if (value["z"].size() > Tick::max_terrain_samples)
    throw InputError("terrain has more than {} heights", Tick::max_terrain_samples);
  heights.clear();
  for (const Line& height : value["z"]) heights.push_back(number_of(height, "terrain.z"));
  const Profile profile = {number_of(value["x0"], "terrain.x0"),
                           number_of(value["dx"], "terrain.dx"), heights};
  if (const std::string_view error = check_profile(profile); !error.empty())
    throw InputError("{}", error);
  return profile;
}

void read_joints(const Line& value, const Robot& robot, Tick& tick) {
  if (!value.is_object()) throw InputError("joints must map names to angles");
  tick.watched_joints.clear();
  for (const WatchedJoint& joint : robot.watched_joints) {
    tick.watched_joints.push_back(value.contains(joint.name)
                                      ? std::optional(number_of(value[joint.name], "joints"))
                                      : std::nullopt);
  }
  tick.inputs.watched_joints = tick.watched_joints;
}

/// A field that is not known is left alone, so that a bridge may carry others on the same line.
void read_field(std::string_view key, const Line& value, const Robot& robot, Tick& tick) {
  Inputs& inputs = tick.inputs;
  if (key == "speed") inputs.speed = number_of(value, key);
  if (key == "turn") inputs.turn = number_of(value, key);
  if (key == "stop") inputs.stop = switch_of(value, key);
  if (key == "limp") inputs.limp = switch_of(value, key);
  if (key == "override") inputs.override_reflex = switch_of(value, key);
  if (key == "auto") inputs.automatic = switch_of(value, key);
  if (key == "manual_flippers") inputs.manual_flippers = flippers_of(value, key);
  if (key == "pitch") inputs.imu.pitch = number_of(value, key);
  if (key == "roll") inputs.imu.roll = number_of(value, key);
  if (key == "accel") inputs.imu.accel = numbers_of<3>(value, key);
  if (key == "gyro") inputs.imu.gyro = numbers_of<3>(value, key);
  if (key == "flippers") inputs.flippers = flippers_of(value, key);
  if (key == "currents") inputs.currents = numbers_of<2>(value, key);
  if (key == "terrain") inputs.terrain = terrain_of(value, tick.terrain);
  if (key == "joints") read_joints(value, robot, tick);
}

}  // namespace

bool may_request_stop(std::string_view text) {
  constexpr std::string_view key = R"("stop")";
  for (std::size_t index = 0; (index = text.find(key)) != std::string_view::npos;) {
    text.remove_prefix(std::min(text.find_first_not_of(" \t:", index + key.size()), text.size()));
    if (!text.starts_with("false") && !text.starts_with("null")) return true;
  }
  return false;
}

std::string parse_tick(std::string_view line, const Robot& robot, Tick& tick) {
  std::string problem;
  tick.inputs = {};
  try {
    const Line fields = parse_json<Line>(quote_non_finite(line), max_depth);
    if (!fields.is_object() || !fields.value("t", Line()).is_number())
      throw InputError("t must be a number of seconds");
    tick.time = fields["t"];
    for (const auto& [key, value] : fields.items()) {
      try {
        if (!value.is_null()) read_field(key, value, robot, tick);
      } catch (const InputError& error) {
        // The override drives on no sensors at all, so it outlives a garbled one too.
        if (fields.value("override", Line()) != true || std::ranges::contains(operator_fields, key))
          throw;
        problem = error.what();
      }
    }
    return problem;
  } catch (const Line::exception& error) {
    problem = reason_of(error);
  } catch (const InputError& error) {
    problem = error.what();
  }
  // Whatever the operator meant, the last request is no longer it.
  tick.inputs = {};
  tick.inputs.speed = tick.inputs.turn = 0;
  if (may_request_stop(line)) tick.inputs.stop = true;
  tick.inputs.unreadable = true;
  return problem;
}

std::string answer_of(Seconds time, const Decision& decision, const std::string& problem) {
  std::array<std::string, flipper_count> flippers;
  std::ranges::transform(
      decision.command.flippers, flippers.begin(),
      [](const std::optional<float>& angle) { return angle ? fmt::to_string(*angle) : "null"; });
  return fmt::format(
      R"({{"t":{},"speed":{},"turn":{},"flippers":[{}],"state":"{}","reason":"{}","auto":{}{}}})"
      "\n",
      time, decision.command.speed, decision.command.turn, fmt::join(flippers, ","),
      word_of(decision.status()), word_of(decision.reason), decision.automatic,
      problem.empty() ? "" : R"(,"error":)" + to_text(problem));
}

}  // namespace grouser
