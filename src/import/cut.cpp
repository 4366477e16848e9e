#include "import/cut.hpp"

#include <algorithm>

#include "base/error.hpp"
#include "base/table.hpp"
#include "import/ground.hpp"
#include "model/course_file.hpp"
#include "model/passable.hpp"
#include "perception/window.hpp"

namespace grouser {
namespace {

constexpr float shortest_line = 0.1;  // m
constexpr float longest_line = 2e4;   // m
constexpr float max_cells = 2e6;      // Of a corridor; a long one has larger cells.

struct Line {
  Place from;
  Place to;
  std::optional<float> start_height;
};

Line parse_line(const Terrain& terrain, const LineFlags& flags) {
  Line line = {};
  const auto place = [&](const char* flag, const std::string& text, bool takes_height) {
    const std::vector<double> numbers = parse_numbers(text).value_or(std::vector<double>());
    if (numbers.size() != 2 && (numbers.size() != 3 || !takes_height)) {
      throw InputError("{} is {:.60}; expected X,Y in metres, such as 1.5,0", flag,
                       text.empty() ? "missing" : text);
    }
    if (numbers.size() == 3) line.start_height = numbers[2] - terrain.origin.z;
    return Position{numbers[0] - terrain.origin.x, numbers[1] - terrain.origin.y, 0}.as<float>();
  };
  line.from = place("--from", flags.from, true);
  line.to = place("--to", flags.to, false);
  const float span = length(line.to - line.from);
  if (!std::isfinite(span) || span < shortest_line || span > longest_line) {
    throw InputError("--from and --to are {:.4g} m apart; expected {} to {} m", span, shortest_line,
                     longest_line);
  }
  return line;
}

/// The finest cells that the terrain has detail for.
float detail_of(const Terrain& terrain, const Robot& robot, const Place& near) {
  const float usual = Window(robot).cell_size;
  if (terrain.kind == Terrain::Kind::cloud) return cell_for_cloud(terrain, near, usual / 2);
  return terrain.kind == Terrain::Kind::image ? min(terrain.image.pixel / 4, usual) : 0;
}

/// The middles of the rows that are known.
std::vector<Point> samples_of(const Ground& ground, const Corridor& corridor) {
  std::vector<Point> samples;
  for (int row = 0; row < corridor.rows; ++row) {
    if (!std::isnan(ground.heights[row]))
      samples.push_back({(row + 0.5F) * corridor.cell, ground.heights[row]});
  }
  return samples;
}

/// Tries lines along both axes, both ways, through the middle and either side of it. The best is
/// the longest stretch between walls and cliffs that is not level.
class LineChooser {
 public:
  LineChooser(const Terrain& terrain, const Robot& robot, float detail)
      : terrain_(terrain),
        robot_(robot),
        cell_(max(detail, Window(robot).cell_size)),
        margin_(terrain.floor ? floor_margin : 0),
        limits_(abilities_of(robot, {})) {
    limits_.edge_slope = limits_.face_slope = wall_slope;
  }

  std::optional<Line> choose() {
    const Place size = terrain_.high - terrain_.low;
    for (const float share : {0.5F, 0.25F, 0.75F}) {
      const Place left = {terrain_.low.x, terrain_.low.y + share * size.y, 0};
      const Place below = {terrain_.low.x + share * size.x, terrain_.low.y, 0};
      for (const auto& [start, span] :
           {std::pair(left, Place{size.x, 0, 0}), {below, {0, size.y, 0}}}) {
        if (length(span) + 2 * margin_ < shortest_line || length(span) == 0) continue;
        const Place margin = span * (margin_ / length(span));
        const float weight = share == 0.5F ? 1 : off_centre_weight;
        try_line(start - margin, start + span + margin, weight);
        try_line(start + span + margin, start - margin, weight);
      }
    }
    return best_;
  }

 private:
  static constexpr float floor_margin = 0.3;  // m of floor before and after what stands on one.
  static constexpr float wall_slope = 3;
  static constexpr float least_relief = 0.05;  // m
  static constexpr float off_centre_weight = 0.6;
  static constexpr float max_rows = 1000;

  void try_line(const Place& from, const Place& to, float weight) {
    const Corridor corridor =
        corridor_between(from, to, max(cell_, length(to - from) / max_rows), robot_);
    const std::vector<Point> samples =
        samples_of(follow_ground(terrain_, corridor, robot_, std::nullopt), corridor);
    std::vector<Point> scratch(samples.size());
    for (std::span<const Point> rest = samples; !rest.empty();) {
      const std::optional<Obstacle> wall = first_obstacle(rest, limits_, scratch);
      const std::size_t count =
          wall ? std::ranges::upper_bound(rest, wall->x, {}, &Point::x) - rest.begin()
               : rest.size();
      rate(corridor, rest.first(count), weight);
      rest = rest.subspan(count);
    }
    // A block that the robot cannot climb has no such stretch, and is a course all the same.
    if (terrain_.floor && !samples.empty() && best_score_ < weight * least_relief) {
      best_score_ = weight * least_relief;
      best_ = {from, to, std::nullopt};
    }
  }

  void rate(const Corridor& corridor, std::span<const Point> stretch, float weight) {
    const float end = corridor.rows * corridor.cell;
    const float border = margin_ > 0 ? margin_ + corridor.cell : 0;
    float inside = 0;
    float low = INFINITY;
    float high = -INFINITY;
    for (const Point& sample : stretch) {
      if (sample.x < border || sample.x > end - border) continue;
      inside += corridor.cell;
      low = min(low, sample.z);
      high = max(high, sample.z);
    }
    // A cell beside a wall may hold some of it.
    const float first =
        stretch.front().x < corridor.cell ? 0 : stretch.front().x + corridor.cell / 2;
    const float last =
        stretch.back().x > end - corridor.cell ? end : stretch.back().x - corridor.cell / 2;
    const bool level = high - low < least_relief;
    const bool uphill = stretch.back().z > stretch.front().z + least_relief;
    // The first of two equals is kept, whatever the rounding.
    const float score =
        weight * (uphill ? 1.2F : 1) * (level ? min(inside / 1000, least_relief / 2) : inside);
    if (last - first < shortest_line || score <= 1.05F * best_score_) return;
    best_score_ = score;
    best_ = {corridor.start + corridor.along * first, corridor.start + corridor.along * last,
             first > 0 ? std::optional(stretch.front().z) : std::nullopt};
  }

  const Terrain& terrain_;
  const Robot& robot_;
  float cell_;
  float margin_;
  Abilities limits_;
  std::optional<Line> best_;
  float best_score_ = 0;
};

/// Joins the samples, with a riser between two neighbours that no slope would explain.
std::vector<Point> join(std::span<const Point> samples, float cell) {
  std::vector<Point> vertices = {{samples.front().x - cell / 2, samples.front().z}};
  for (std::size_t i = 0; i < samples.size(); ++i) {
    const auto is_riser = [&](std::size_t next) {
      if (next == 0 || next == samples.size()) return false;
      const Point span = samples[next] - samples[next - 1];
      return span.x < 1.5F * cell && abs(span.z) > 2 * cell;
    };
    const auto edge = [&](std::size_t next) { return (samples[next - 1].x + samples[next].x) / 2; };
    if (is_riser(i)) vertices.push_back({edge(i), samples[i].z});
    if (is_riser(i + 1)) vertices.push_back({edge(i + 1), samples[i].z});
    if (!is_riser(i) && !is_riser(i + 1)) vertices.push_back(samples[i]);
  }
  vertices.push_back({samples.back().x + cell / 2, samples.back().z});
  return vertices;
}

void note_unknown(std::span<const Point> samples, const Robot& robot, Cut& cut) {
  const float cell = cut.corridor.cell;
  const float least = max(Window(robot).same_surface, 2.5F * cell);
  const float before = samples.front().x;
  const float after = cut.corridor.rows * cell - samples.back().x;
  if (max(before, after) > least) {
    cut.notes.push_back(fmt::format(
        "The first {:.2f} m and the last {:.2f} m of the line have no ground, and are left out.",
        abs(before - cell / 2), abs(after - cell / 2)));
  }
  int gaps = 0;
  Point widest = {0, 0};  // Its start and its width.
  for (std::size_t i = 1; i < samples.size(); ++i) {
    const float gap = samples[i].x - samples[i - 1].x;
    gaps += gap > least ? 1 : 0;
    if (gap > widest.z) widest = {samples[i - 1].x, gap};
  }
  if (gaps > 0) {
    cut.notes.push_back(fmt::format(
        "Unknown ground is bridged by a straight line in {} place{}, for at most {:.2f} m, at "
        "{:.2f} m along. If that is a hole, add it to the file.",
        gaps, gaps == 1 ? "" : "s", widest.z, widest.x));
  }
}

/// Heights closer than this differ by noise or by rounding.
float tolerance_of(const Terrain& terrain) {
  if (terrain.kind == Terrain::Kind::cloud) return 0.01;
  return max(0.002F, terrain.image.shade);
}

}  // namespace

std::vector<Field> LineFlags::fields() {
  return {{"from", &from, "X,Y in metres with z up, where the line starts; X,Y,Z picks a storey"},
          {"to", &to, "X,Y where it ends; by default a line is chosen"}};
}

std::string place_text(const Terrain& terrain, const Place& place) {
  const auto rounded = [](double value) { return std::round(value * 1000) / 1000 + 0.; };
  return fmt::format("{},{}", rounded(terrain.origin.x + place.x),
                     rounded(terrain.origin.y + place.y));
}

Cut cut_terrain(const Terrain& terrain, const Robot& robot, const LineFlags& flags) {
  std::optional<Line> line;
  if (flags.given()) line = parse_line(terrain, flags);
  const float detail = detail_of(
      terrain, robot, line ? (line->from + line->to) * 0.5F : (terrain.low + terrain.high) * 0.5F);
  if (!line) line = LineChooser(terrain, robot, detail).choose();
  const std::string extent =
      fmt::format("it spans {} to {}, in metres with z up", place_text(terrain, terrain.low),
                  place_text(terrain, terrain.high));
  if (!line)
    throw InputError("{}: found no line to drive; give --from and --to; {}", terrain.source,
                     extent);

  const float area = length(line->to - line->from) * robot.hull.track_width;
  const Corridor corridor =
      corridor_between(line->from, line->to, max(detail, sqrt(area / max_cells)), robot);
  const Ground ground = follow_ground(terrain, corridor, robot, line->start_height);
  const std::vector<Point> samples = samples_of(ground, corridor);
  if (samples.size() < 2 || !ground.met_terrain)
    throw InputError("{}: the line meets no ground; {}", terrain.source, extent);

  Cut cut = {corridor, line->from,
             line->to, simplify(join(samples, corridor.cell), tolerance_of(terrain)),
             {},       ground.tracks};
  if (!flags.given()) {
    cut.notes.emplace_back(
        "The line is the longest stretch found between walls and cliffs. For another, give --from "
        "and --to.");
  }
  if (terrain.floor) {
    cut.notes.push_back(
        fmt::format("The mesh stands on a floor at a height of {:.3f} m.",
                    std::round(1e3 * (terrain.origin.z + *terrain.floor)) / 1e3 + 0.));
  }
  if (corridor.cell > 2 * Window(robot).cell_size) {
    cut.notes.push_back(fmt::format(
        "The points are sparse, so each height stands for {:.2f} m, and steps are blurred.",
        corridor.cell));
  }
  if (ground.first_overhang) {
    cut.notes.push_back(
        fmt::format("The robot passes under something, first at {:.2f} m along. To start on top, "
                    "give --from X,Y,Z.",
                    *ground.first_overhang * corridor.cell));
  }
  note_unknown(samples, robot, cut);
  return cut;
}

}  // namespace grouser
