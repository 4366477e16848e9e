#include "model/families.hpp"

#include <array>

#include "base/error.hpp"

namespace grouser {
namespace {

float up_or_down(Random& random) { return random.chance(0.5) ? 1 : -1; }

void steps(Pen& pen, const Abilities& /*can*/, Random& random) {
  for (int left = random.between(1, 7); left > 0; --left) {
    pen.rise(random.uniform(-0.4, 0.4)).run(random.uniform(0.1, 1));
  }
}

void staircase(Pen& pen, const Abilities& /*can*/, Random& random) {
  const int count = random.between(1, 7);
  const float tread = random.uniform(0.15, 0.4);
  const float riser = random.uniform(0.05, min(0.25F, tread));
  pen.stairs(count, tread, up_or_down(random) * riser);
}

void ramps(Pen& pen, const Abilities& /*can*/, Random& random) {
  for (int left = random.between(1, 3); left > 0; --left) {
    const float run = random.uniform(0.6, 1.2);
    const float rise = random.uniform(0.1, run);
    pen.slope(run, up_or_down(random) * rise);
  }
}

/// The tread and riser of stairs from gentle to the steepest that the robot takes.
Point stair_size(const Abilities& can, Random& random) {
  const float riser = random.uniform(0.4, 0.8) * can.step;
  const float slope = can.edge_slope * min(random.uniform(0.45, 1.1), 1.F);
  return {riser / slope, riser};
}

void flight(Pen& pen, const Abilities& can, Random& random) {
  const Point size = stair_size(can, random);
  const int count = random.between(3, random.chance(0.3) ? 20 : 8);
  pen.stairs(count, size.x, up_or_down(random) * size.z);
}

void landing(Pen& pen, const Abilities& can, Random& random) {
  for (int half = 0; half < 2; ++half) {
    const Point size = stair_size(can, random);
    const int count = random.between(2, 6);
    if (half == 1) pen.run(random.uniform(0.6, 1.6) * can.length);
    pen.stairs(count, size.x, up_or_down(random) * size.z);
  }
}

void bars(Pen& pen, int count, Point size, float spacing) {
  for (int bar = 0; bar < count; ++bar) {
    if (bar > 0) pen.run(spacing);
    pen.rise(size.z).run(size.x).rise(-size.z);
  }
}

void hurdle(Pen& pen, const Abilities& can, Random& random) {
  bars(pen, 1, {random.uniform(0.04, 0.3) * can.length, random.uniform(0.3, 0.9) * can.step}, 0);
}

void beams(Pen& pen, const Abilities& can, Random& random) {
  const int count = random.between(2, 4);
  const Point size = {random.uniform(0.07, 0.17) * can.length,
                      random.uniform(0.25, 0.6) * can.step};
  bars(pen, count, size, random.uniform(0.3, 1.2) * can.length);
}

void rails(Pen& pen, const Abilities& can, Random& random) {
  const int count = random.between(3, 7);
  const Point size = {random.uniform(0.03, 0.08) * can.length,
                      random.uniform(0.15, 0.45) * can.step};
  bars(pen, count, size, random.uniform(0.15, 0.6) * can.length);
}

void gap(Pen& pen, const Abilities& can, Random& random) {
  const float depth = random.uniform(0.5, 4) * can.step;
  pen.rise(-depth).run(random.uniform(0.25, 1) * can.gap);
  pen.rise(depth + random.uniform(-0.15, 0.15) * can.step);
}

/// A stack of pallets, whose top deck has slots between its boards.
void pallet(Pen& pen, const Abilities& can, Random& random) {
  const float height = random.uniform(0.35, 1) * can.step;
  const float slot = random.uniform(0.02, 0.07) * can.length;
  const int boards = random.between(4, 7);
  pen.rise(height);
  for (int board = 0; board < boards; ++board) {
    if (board > 0) pen.rise(-0.3F * can.step).run(slot).rise(0.3F * can.step);
    pen.run(0.1F * can.length);
  }
  pen.rise(-height);
}

/// Square posts whose heights are a few multiples of one unit.
void stepfield(Pen& pen, const Abilities& can, Random& random) {
  const float width = random.uniform(0.07, 0.2) * can.length;
  const float unit = random.uniform(0.12, 0.3) * can.step;
  int level = 0;
  for (int left = random.between(6, 18); left > 0; --left) {
    const int next = std::clamp(level + random.between(-2, 2), 0, 5);
    pen.rise((next - level) * unit).run(width);
    level = next;
  }
  pen.rise(-level * unit);
}

void drop(Pen& pen, const Abilities& can, Random& random) {
  pen.rise(-random.uniform(0.5, 1) * can.step);
}

void ledge(Pen& pen, const Abilities& can, Random& random) {
  pen.rise(random.uniform(0.5, 1) * can.step);
}

/// A mound or a hollow of tilted slabs and broken edges.
void rubble(Pen& pen, const Abilities& can, Random& random) {
  const int pieces = random.between(6, 16);
  const float trend = random.uniform(-0.25, 0.4) * can.face_slope;
  for (int piece = 0; piece < pieces; ++piece) {
    if (random.chance(0.4)) pen.rise(random.uniform(-0.5, 0.5) * can.step);
    const float run = random.uniform(0.05, 0.35) * can.length;
    pen.slope(run, run * ((2 * piece < pieces ? trend : -trend) + random.uniform(-0.5, 0.5)));
  }
}

/// Ramps up and down in turn, like the continuous ramps of RoboCup Rescue.
void waves(Pen& pen, const Abilities& can, Random& random) {
  const float run = random.uniform(0.3, 0.9) * can.length;
  float rise = run * random.uniform(0.15, 0.55) * can.face_slope;
  if (random.chance(0.25)) rise = -rise;
  for (int left = random.between(3, 10); left > 0; --left, rise = -rise) pen.slope(run, rise);
}

void chain(Pen& pen, const Abilities& can, Random& random) {
  const std::span<const Family> links = all_families().first(all_families().size() - 1);
  for (int left = random.between(2, 3); left > 0; --left) {
    links[random.below(links.size())].draw(pen, can, random);
    if (left > 1) pen.run(random.uniform(0.5, 1.5) * can.length);
  }
}

void wall(Pen& pen, const Abilities& can, Random& random) {
  pen.rise(random.uniform(1, 6) * can.step);
}

void cliff(Pen& pen, const Abilities& can, Random& random) {
  pen.rise(-random.uniform(1, 8) * can.step);
}

void steep(Pen& pen, const Abilities& can, Random& random) {
  const float height = random.uniform(1.5, 8) * can.step;
  const float run = height / std::tan(random.uniform(45, 85) * degree);
  pen.slope(run, up_or_down(random) * height);
}

constexpr auto hazards_table = std::to_array<Family>(
    {{"wall", wall, false}, {"cliff", cliff, false}, {"slope", steep, false}});

constexpr int paper_family_count = 3;
constexpr auto families_table = std::to_array<Family>({
    {"steps", steps},
    {"staircase", staircase},
    {"ramps", ramps},
    {"flight", flight},
    {"landing", landing},
    {"hurdle", hurdle},
    {"beams", beams},
    {"rails", rails},
    {"gap", gap},
    {"pallet", pallet},
    {"stepfield", stepfield},
    {"drop", drop},
    {"ledge", ledge},
    {"rubble", rubble},
    {"waves", waves},
    {"chain", chain},
});

}  // namespace

Pen& Pen::stairs(int count, float tread, float riser) {
  for (int step = 1; step < count; ++step) rise(riser).run(tread);
  return rise(riser);
}

std::span<const Family> all_families() { return families_table; }

std::span<const Family> hazard_families() { return hazards_table; }

std::span<const Family> paper_families() { return all_families().first(paper_family_count); }

Course draw_course(std::span<const Family> families, const Abilities& abilities, Random& random,
                   int* rejected) {
  // A family is kept through its rejections, or the easy families would crowd out the hard ones.
  constexpr int tries_per_family = 200;
  constexpr int max_tries = 20 * tries_per_family;
  const Family* family = nullptr;
  for (int tries = 0; tries < max_tries; ++tries) {
    if (tries % tries_per_family == 0) family = &families[random.below(families.size())];
    Pen pen;
    family->draw(pen, abilities, random);
    if (is_passable(pen.vertices(), abilities) == family->passable) return Course(pen.vertices());
    if (rejected != nullptr) ++*rejected;
  }
  throw InputError(
      "this robot can pass none of the random {} courses: it takes steps of {:.3f} m and slopes of "
      "{:.0f} degrees",
      family->name, abilities.step, std::atan(abilities.face_slope) / degree);
}

}  // namespace grouser
