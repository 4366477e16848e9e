#include "gym/environment_settings.hpp"

namespace grouser {

EnvironmentSettings::EnvironmentSettings() {
  world.conditions = "field";
  world.trial.conditions.noise = 0;
}

std::vector<Field> EnvironmentSettings::fields() {
  std::vector<Field> fields = {
      {"course", &course, "a built-in name or a CSV file"},
      {.key = "reward",
       .target = &reward,
       .help = "the default method's costs, or progress and stability",
       .choices = {"default", "stability"}},
      {"stability.height_weight", &stability.height, "of the centre of mass's height", 0, 100},
      {"stability.pitch_rate_weight", &stability.pitch_rate, "of fast pitching", 0, 100},
      {"stability.failure_cost", &stability.failure, "for tipping over or getting stuck", 0, 1000}};

  constexpr auto of_world = std::to_array<std::string_view>(
      {"robot", "conditions", "noise", "speed", "face_friction", "edge_friction", "threads"});
  std::ranges::copy_if(world.fields(), std::back_inserter(fields), [&](const Field& field) {
    return std::ranges::contains(of_world, field.key);
  });

  // The command's help for these speaks of Gazebo too.
  std::ranges::find(fields, "threads", &Field::key)->help = "0 is one for each core";
  std::ranges::find(fields, "conditions", &Field::key)->help =
      "lab shows all the ground, and lidar what a lidar finds; field adds every error and an "
      "erratic operator";

  constexpr std::string_view section = "ppo.";
  for (Field field : training.fields()) {
    if (!field.key.starts_with(section)) continue;
    field.key.erase(0, section.size());
    if (field.key.ends_with("_cost") || field.key == "calm_pitch_rate_rad_s" ||
        field.key == "period_s")
      fields.push_back(field);
  }
  return fields;
}

}  // namespace grouser
