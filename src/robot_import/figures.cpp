#include "robot_import/figures.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "base/error.hpp"
#include "import/outputs.hpp"

namespace grouser {

void Figures::measure(const std::string& key, double value) {
  const double steps = key.contains("_deg") ? 10 : 1e4;  // In one of its unit.
  state(key, fmt::to_string(std::round(value * steps) / steps + 0.));
}

void Figures::state(const std::string& key, const std::string& value) { values_[key] = value; }

void Figures::assume(const std::string& key, double value, const std::string& why) {
  measure(key, value);
  doubt(key, why);
}

void Figures::doubt(const std::string& key, const std::string& why) {
  if (std::ranges::contains(given_, key, &Entry::key)) return;
  assumed_keys_.push_back(key);
  note(fmt::format("{} = {}: {}", key, values_[key], why));
}

void Figures::note(const std::string& sentence) {
  if (!std::ranges::contains(assumptions_, sentence)) assumptions_.push_back(sentence);
}

double Figures::settled(const std::string& key, double value) const {
  for (const Entry& entry : given_) {
    if (entry.key == key) value = parse_number(entry.value).value_or(value);
  }
  return value;
}

std::string Figures::to_file(Robot robot, const std::string& source) const {
  std::vector<Entry> entries;
  for (const auto& [key, value] : values_) {
    if (!std::ranges::contains(given_, key, &Entry::key)) entries.push_back({key, value, source});
  }
  entries.insert(entries.end(), given_.begin(), given_.end());
  std::vector<Field> fields = robot.fields();
  try {
    apply(entries, fields, source);
  } catch (const InputError& error) {
    if (std::string_view(error.what()).starts_with("--set")) throw;
    throw InputError(
        "{}. Check the model's units, --forward and --up, or give the figure with --set",
        error.what());
  }
  std::erase_if(fields, [&](const Field& field) {
    return !std::ranges::contains(entries, field.key, &Entry::key);
  });
  for (Field& field : fields) {
    if (std::ranges::contains(assumed_keys_, field.key)) field.help = "ASSUMED: " + field.help;
    if (comments_.contains(field.key)) field.help += "; " + one_line(comments_.at(field.key));
  }
  return fmt::format("# Imported from {}. Keys that are left out have their defaults.\n{}{}",
                     one_line(std::filesystem::path(source).filename().string()),
                     listed("Assumed:", assumptions_, "# "), to_toml(fields));
}

}  // namespace grouser
