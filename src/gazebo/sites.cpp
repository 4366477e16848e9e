#include "gazebo/sites.hpp"

#include <fmt/format.h>

#include "base/error.hpp"
#include "base/text.hpp"
#include "gazebo/rubble.hpp"

namespace grouser {
namespace {

constexpr auto mesh_extensions = std::to_array<std::string_view>({".stl", ".obj", ".dae", ".ply"});
constexpr auto stepfields = std::to_array<std::pair<std::string_view, StepfieldType>>({
    {"stepfield-flat", StepfieldType::flat},
    {"stepfield-hill", StepfieldType::hill},
    {"stepfield-diagonal", StepfieldType::diagonal},
});

/// Turns the mesh so that the line runs along x from the origin. An end of the line that is off the
/// mesh gets a run over the floor, like any course. At any other the robot stays within the line.
Site site_of(const Terrain& terrain, const Robot& robot, const LineFlags& line) {
  constexpr float edge = 0.02;  // m
  Cut cut = cut_terrain(terrain, robot, line);
  const auto on_floor = [&](const Place& place) {
    return terrain.floor && std::min({place.x - terrain.low.x, terrain.high.x - place.x,
                                      place.y - terrain.low.y, terrain.high.y - place.y}) < edge;
  };
  std::vector<Point>& profile = cut.profile;
  if (on_floor(cut.from)) profile.insert(profile.begin(), {profile.front().x, *terrain.floor});
  if (on_floor(cut.to)) profile.push_back({profile.back().x, *terrain.floor});

  const float datum = rint(terrain.low.z);  // The world file has six digits.
  for (Point& vertex : profile) vertex.z -= datum;

  Site site = {terrain.mesh, std::make_shared<Course>(profile)};
  site.lines = Lines::of(*site.profile, robot);
  // An episode begins up to 0.3 m before its start line.
  if (!on_floor(cut.from)) site.lines.start = profile.front().x + robot.reach() + 0.3F;
  if (!on_floor(cut.to)) site.lines.finish = profile.back().x - robot.reach();
  if (site.lines.finish <= site.lines.start) {
    throw InputError("{}: the line from {} to {} leaves the robot no room to drive", terrain.source,
                     place_text(terrain, cut.from), place_text(terrain, cut.to));
  }
  if (!on_floor(cut.to)) {
    site.finish_ground = -INFINITY;
    for (const Point& vertex : profile) {
      if (vertex.x > site.lines.finish - robot.reach())
        *site.finish_ground = max(*site.finish_ground, vertex.z);
    }
    *site.finish_ground =
        max(*site.finish_ground, site.profile->height_at(site.lines.finish - robot.reach()));
  }
  site.notes = std::move(cut.notes);
  site.notes.insert(site.notes.begin(),
                    fmt::format("It is crossed from {} to {}.", place_text(terrain, cut.from),
                                place_text(terrain, cut.to)));
  const Place along = (cut.to - cut.from) * (1 / length(cut.to - cut.from));
  for (std::array<float, 3>& vertex : site.mesh.vertices) {
    const Place offset = vector_of(vertex) - cut.from;
    vertex = {dot(along, offset), cross(along, offset).z, vertex[2] - datum};
  }
  return site;
}

/// One of rubble.hpp's, along its middle.
Site built_site(Mesh mesh, const Robot& robot, bool backwards) {
  const Terrain terrain = terrain_of(std::move(mesh), "the course");
  const auto end = [&](float x) { return fmt::format("{},0", terrain.origin.x + x); };
  LineFlags line = {end(terrain.low.x), end(terrain.high.x)};
  if (backwards) std::swap(line.from, line.to);
  return site_of(terrain, robot, line);
}

SiteSource fixed(const std::string& name, Site site) {
  return {{name, nullptr, {}}, [site = std::move(site)](Random&) { return site; }};
}

bool is_rubble(const std::string& name) { return name == "rubble" || name == "rubble-back"; }

}  // namespace

bool is_mesh(const std::string& path) {
  return std::ranges::contains(mesh_extensions,
                               lower_case(std::filesystem::path(path).extension()));
}

std::vector<Field> MeshRoute::fields() {
  std::vector<Field> all = frame.fields();
  std::ranges::move(line.fields(), std::back_inserter(all));
  return all;
}

bool needs_3d(const std::string& name_or_path) {
  const auto named = [&](const auto& entry) { return entry.first == name_or_path; };
  return is_rubble(name_or_path) || std::ranges::any_of(stepfields, named) || is_mesh(name_or_path);
}

std::vector<SiteSource> find_sites(const std::string& name_or_path, const Robot& robot,
                                   const MeshRoute& route) {
  if (is_rubble(name_or_path))
    return {fixed(name_or_path, built_site(rubble(), robot, name_or_path != "rubble"))};
  for (const auto& [name, kind] : stepfields) {
    if (name != name_or_path) continue;
    // The 10 cm posts of the standard are for robots of NuBot's size.
    const auto build = [robot, kind = kind](Random& random) {
      return built_site(stepfield_3d(kind, robot.reach() / 7, random), robot, false);
    };
    return {{{name_or_path, nullptr, {}}, build}};
  }
  if (is_mesh(name_or_path)) {
    const Terrain terrain = read_terrain(name_or_path, route.frame, {});
    if (terrain.kind != Terrain::Kind::mesh) {
      throw InputError("{} has no triangles; cut a side profile from it with grouser import course",
                       name_or_path);
    }
    check_plausible(terrain, route.frame, route.line.given());
    Site site = site_of(terrain, robot, route.line);
    std::vector<std::string> notes = std::move(site.notes);
    std::vector<SiteSource> sites = {fixed(name_or_path, std::move(site))};
    sites.front().notes = std::move(notes);
    return sites;
  }
  std::vector<SiteSource> sites;
  for (CourseSource& course : find_courses(name_or_path)) sites.push_back({std::move(course)});
  return sites;
}

}  // namespace grouser
