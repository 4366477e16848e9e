#include "io/record.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <charconv>

#include "base/csv.hpp"
#include "base/error.hpp"
#include "base/text.hpp"
#include "io/log_file.hpp"

namespace grouser {
namespace {

constexpr std::array<const char*, 3> axes = {"_x", "_y", "_z"};
constexpr std::array<const char*, 2> sides = {"_left", "_right"};
constexpr std::array<const char*, flipper_count> corners = {"_fl", "_fr", "_rl", "_rr"};

/// The columns between the time and the lists, once for naming, writing and reading them.
template <class Visitor, class In, class Out>
void visit_columns(Visitor& visit, In& inputs, Out& command) {
  visit("speed", inputs.speed);
  visit("turn", inputs.turn);
  visit("stop", inputs.stop);
  visit("override", inputs.override_reflex);
  visit("auto", inputs.automatic);
  visit("manual", inputs.manual_flippers, corners);
  visit("pitch", inputs.imu.pitch);
  visit("roll", inputs.imu.roll);
  visit("accel", inputs.imu.accel, axes);
  visit("gyro", inputs.imu.gyro, axes);
  visit("flipper", inputs.flippers, corners);
  visit("current", inputs.currents, sides);
  visit("limp", inputs.limp);
  visit("unreadable", inputs.unreadable);
  visit("command_speed", command.speed);
  visit("command_turn", command.turn);
  visit("command", command.flippers, corners);
}

struct Namer {
  std::string line;

  void operator()(const char* name, const auto& /*value*/) { line += fmt::format(",{}", name); }
  void operator()(const char* name, const auto& /*values*/, const auto& suffixes) {
    for (const char* suffix : suffixes) line += fmt::format(",{}{}", name, suffix);
  }
};

struct Writer {
  std::string line;

  void put(float value) { fmt::format_to(std::back_inserter(line), ",{}", value); }
  void put(bool value) { line += value ? ",1" : ",0"; }
  template <class Value>
  void put(const std::optional<Value>& value) {
    value ? put(*value) : line.push_back(',');
  }
  template <class Value, std::size_t Count>
  void put(const std::array<Value, Count>& values) {
    for (const Value& value : values) put(value);
  }
  template <class Value, std::size_t Count>
  void put(const std::optional<std::array<Value, Count>>& values) {
    if (!values) return void(line.append(Count, ','));
    // A sample with nothing in it must not read back as no sample.
    if constexpr (std::is_same_v<Value, std::optional<float>>) {
      if (*values == FourFlippers{}) return put(FourFlippers{NAN});
    }
    put(*values);
  }
  void operator()(const char* /*name*/, const auto& value, const auto&... /*suffixes*/) {
    put(value);
  }
};

/// Takes what comes before the next `separator` off the front of `text`.
std::string_view take(std::string_view& text, char separator) {
  const std::string_view word = text.substr(0, text.find(separator));
  text.remove_prefix(std::min(text.size(), word.size() + 1));
  return word;
}

/// Unlike `parse_number`, this takes NaN and infinities, which a record keeps as they came.
template <class Number>
Number number_in(std::string_view word) {
  Number number = 0;
  const auto [end, error] = std::from_chars(word.data(), word.data() + word.size(), number);
  if (error != std::errc() || end != word.data() + word.size())
    throw InputError("\"{:.40}\" is not a number", word);
  return number;
}

struct Reader {
  std::string_view line;

  void get(float& value) { value = number_in<float>(take(line, ',')); }
  void get(bool& value) { value = number_in<float>(take(line, ',')) != 0; }
  template <class Value>
  void get(std::optional<Value>& value) {
    constexpr std::size_t cells = [] {
      if constexpr (std::is_arithmetic_v<Value>) {
        return 1;
      } else {
        return std::tuple_size_v<Value>;
      }
    }();
    if (line.find_first_not_of(',') < cells) return get(value.emplace());
    value.reset();
    line.remove_prefix(std::min(cells, line.size()));
  }
  template <class Value, std::size_t Count>
  void get(std::array<Value, Count>& values) {
    for (Value& value : values) get(value);
  }
  void operator()(const char* /*name*/, auto& value, const auto&... /*suffixes*/) { get(value); }
};

/// Returns the reason.
std::string_view read_row(std::string_view line, Tick& tick, Command& command) {
  tick.inputs = {};
  tick.time = number_in<double>(take(line, ','));
  Reader reader{line};
  visit_columns(reader, tick.inputs, command);
  const std::string_view reason = take(reader.line, ',');

  tick.watched_joints.clear();
  for (std::string_view list = take(reader.line, ','); !list.empty();) {
    const std::string_view word = take(list, ' ');
    tick.watched_joints.push_back(word == "none" ? std::nullopt
                                                 : std::optional(number_in<float>(word)));
  }
  tick.inputs.watched_joints = tick.watched_joints;
  if (reader.line.find_first_not_of(',') != std::string_view::npos) {
    Profile& terrain = tick.inputs.terrain.emplace();
    reader.get(terrain.x0);
    reader.get(terrain.dx);
    tick.terrain.clear();
    while (!reader.line.empty()) tick.terrain.push_back(number_in<float>(take(reader.line, ' ')));
    terrain.z = tick.terrain;
  }
  return reason;
}

}  // namespace

std::string record_header() {
  Namer namer;
  const Inputs inputs;
  const Command command;
  visit_columns(namer, inputs, command);
  return fmt::format("{}{}\nt{},reason,joints,terrain_x0,terrain_dx,terrain_z\n", record_signature,
                     record_version, namer.line);
}

std::string record_row(Seconds time, const Inputs& inputs, const Decision& decision) {
  Writer writer{fmt::to_string(time)};
  visit_columns(writer, inputs, decision.command);
  const auto out = std::back_inserter(writer.line);
  fmt::format_to(out, ",{},", word_of(decision.reason));
  for (const std::optional<float>& angle : inputs.watched_joints) {
    writer.line += angle ? fmt::format("{} ", *angle) : "none ";
  }
  if (const std::optional<Profile>& terrain = inputs.terrain) {
    fmt::format_to(out, ",{},{},{}\n", terrain->x0, terrain->dx, fmt::join(terrain->z, " "));
  } else {
    writer.line += ",,,\n";
  }
  return std::move(writer.line);
}

void read_record(std::string_view text, const std::string& source,
                 const std::function<void(const Tick&, const Command&, std::string_view)>& each) {
  const auto next_line = [](std::string_view& from) {
    const std::string_view line = take(from, '\n');
    return line.ends_with('\r') ? line.substr(0, line.size() - 1) : line;
  };
  const std::string header = record_header();
  std::string_view expected = header;
  text = without_byte_order_mark(text);
  if (next_line(text) != next_line(expected)) {
    throw InputError("{}: not a record as `grouser drive` writes it, which begins \"{}\"", source,
                     header.substr(0, header.find('\n')));
  }
  if (next_line(text) != next_line(expected))
    throw InputError(
        "{}: a reflex log, or a record whose columns were changed; expected one as `grouser drive` "
        "writes it",
        source);
  const auto commas = std::ranges::count(header, ',');
  // Without its newline, the last row is known to be complete only if it ends in an empty terrain.
  const std::string_view last_line = text.substr(text.rfind('\n') + 1);
  if (!last_line.ends_with(",,,") || std::ranges::count(last_line, ',') != commas)
    text.remove_suffix(last_line.size());
  Tick tick;
  for (std::int64_t number = 3; !text.empty(); ++number) {
    const std::string_view line = next_line(text);
    if (is_blank_row(line) || is_comment_row(line)) continue;
    Command command;
    std::string_view reason;
    try {
      if (std::ranges::count(line, ',') != commas)
        throw InputError("expected {} values", commas + 1);
      reason = read_row(line, tick, command);
    } catch (const InputError& error) {
      throw InputError("{}:{}: {}", source, number, error.what());
    }
    each(tick, command, reason);
  }
}

}  // namespace grouser
