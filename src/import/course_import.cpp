#include "import/course_import.hpp"

#include <fmt/core.h>

#include "base/json.hpp"
#include "model/course_file.hpp"
#include "model/passable.hpp"

namespace grouser {
namespace {

/// A spreadsheet must find no cell that begins within a name, or it could be a formula.
std::string in_one_cell(std::string_view name) {
  std::string text = one_line(name);
  std::ranges::replace_if(
      text, [](char letter) { return letter == ',' || letter == ';' || letter == '"'; }, ' ');
  return text;
}

void note_obstacle(const Robot& robot, Cut& cut) {
  constexpr float tolerance = 0.005;  // m; the rule is slow on very fine profiles.
  const std::vector<Point> coarse = simplify(cut.profile, tolerance);
  std::vector<Point> scratch(coarse.size());
  if (const auto obstacle = first_obstacle(coarse, abilities_of(robot, {}), scratch)) {
    cut.notes.push_back(
        fmt::format("By the rule for random courses, the {} at {:.2f} m along is too much for {}.",
                    obstacle->rises ? "rise" : "drop", obstacle->x, in_one_cell(robot.name)));
  }
}

/// Returns the cross slope, at its position from the start of the profile.
CrossSlope note_cross_slope(const Robot& robot, Cut& cut) {
  CrossSlope slope = compute_cross_slope(cut.tracks, cut.corridor, robot);
  slope.position = max(slope.position - cut.profile.front().x, 0.F);
  if (slope.is_significant()) cut.notes.push_back(describe_cross_slope(slope));
  return slope;
}

}  // namespace

std::vector<Field> CourseImport::fields() {
  std::vector<Field> all = destination.fields();
  for (const std::vector<Field>& more : {line.fields(), frame.fields(), scale.fields()})
    all.insert(all.end(), more.begin(), more.end());
  all.push_back(
      {"robot", &robot, "whose width and height to cut for: a built-in name or a TOML file"});
  all.push_back({"json", &json, "print the result as JSON"});
  return all;
}

std::string CourseImport::run(const std::filesystem::path& file) const {
  const Robot driver = load_robot(robot);
  const Terrain terrain = read_terrain(file, frame, scale);
  check_plausible(terrain, frame, line.given());
  Cut cut = cut_terrain(terrain, driver, line);
  note_obstacle(driver, cut);
  const CrossSlope cross_slope = note_cross_slope(driver, cut);
  if (frame.up == "auto" && frame.rotation.empty() && appears_inverted(terrain)) {
    cut.notes.emplace_back(
        "The ground near the cloud's origin is above it. If the lidar hung upside down, this "
        "course is inverted: give --up -z, or the lidar's mount as --rotation.");
  }

  const std::string from = place_text(terrain, cut.from);
  const std::string to = place_text(terrain, cut.to);
  std::string csv = fmt::format(
      "# Cut from {} with --from {} --to {}\n{}{}x,z\n", in_one_cell(file.filename().string()),
      from, to, listed("Notes:", cut.notes, "# "), format_course_metadata(cross_slope));
  for (const Point& vertex : cut.profile) {
    csv += fmt::format("{:.4f},{:.4f}\n", abs(vertex.x),
                       std::round(1e4 * (terrain.origin.z + vertex.z)) / 1e4 + 0.);
  }
  const Course course = parse_course(csv, "the profile of " + file.string());
  const auto [lowest, highest] = std::ranges::minmax(cut.profile, {}, &Point::z);
  const std::string summary =
      fmt::format("{:.2f} m long, with {:.2f} m between its lowest and highest, from {} to {}.",
                  course.last().x, highest.z - lowest.z, from, to);
  const std::string picture = destination.beside(destination.picture, ".svg");
  destination.write(
      {{destination.out, csv}, {picture, course_picture(terrain, cut, cross_slope, summary)}}, file,
      {robot});

  if (!json) {
    return fmt::format("{}: {}\n{}Look at {}\n", destination.out, summary,
                       listed("Notes:", cut.notes), picture);
  }
  const Json result = {{"course", destination.out},
                       {"picture", picture},
                       {"from", from},
                       {"to", to},
                       {"length_m", course.last().x},
                       {"relief_m", highest.z - lowest.z},
                       {"cross_slope_deg", cross_slope.angle / degree},
                       {"left_right_difference_m", cross_slope.height_difference},
                       {"cross_slope_at_m", cross_slope.position},
                       {"cell_m", cut.corridor.cell},
                       {"notes", cut.notes}};
  return to_text(result, 2) + "\n";
}

}  // namespace grouser
