#include "control/terrain_view.hpp"

#include <limits>

namespace grouser {
namespace {

constexpr float unknown = std::numeric_limits<float>::quiet_NaN();
constexpr float drift = 0.015;          // m; the error of carrying a cell along for one decision.
constexpr float harmless_noise = 0.02;  // m; no more than the error of carrying an edge along.

GROUSER_INLINE Register::Mask is_known(const Register& height) {
  return abs(height) < max_terrain_height;
}

}  // namespace

void resample(const Profile& profile, const Grid& grid, Heights& heights) noexcept {
  heights.fill(unknown);
  const int samples = static_cast<int>(profile.z.size());
  if (profile.dx == grid.dx && profile.x0 == grid.x(0) && samples == grid.count) {
    for (int i = 0; i < samples; ++i)
      heights[i] = abs(profile.z[i]) < max_terrain_height ? profile.z[i] : unknown;
    return;
  }
  if (!(profile.dx > 0) || !std::isfinite(profile.x0 / profile.dx)) return;
  const float width = grid.dx / profile.dx;
  for (int cell = 0; cell < grid.count; ++cell) {
    // In units of samples, where sample i covers i to i + 1.
    const float start = (grid.x(cell) - profile.x0) / profile.dx + 0.5F - width / 2;
    const float low = clamp(start, 0, samples);
    const float high = clamp(start + width, 0, samples);
    float area = 0;
    float covered = 0;
    for (int i = static_cast<int>(low); i < high && i < samples; ++i) {
      if (!(abs(profile.z[i]) < max_terrain_height)) continue;
      const float overlap = min(high, i + 1.F) - max(low, static_cast<float>(i));
      area += overlap * profile.z[i];
      covered += overlap;
    }
    if (covered > 0 && covered >= width / 2) heights[cell] = area / covered;
  }
}

void fill_unknown(const Grid& grid, float fallback, Heights& heights, Slopes slopes) noexcept {
  for (int first = 0; first < grid.count; ++first) {
    if (!std::isnan(heights[first])) continue;
    int end = first;
    while (end < grid.count && std::isnan(heights[end])) ++end;
    const bool has_left = first > 0;
    const bool has_right = end < grid.count;
    const float slope = has_left && has_right ? slopes.between : slopes.beyond;
    const float rim =
        std::fmin(has_left ? heights[first - 1] : unknown, has_right ? heights[end] : unknown);
    for (int cell = first; cell < end; ++cell) {
      const int distance =
          std::min(has_left ? cell - first + 1 : grid.count, has_right ? end - cell : grid.count);
      heights[cell] = has_left || has_right ? rim - slope * distance * grid.dx : fallback;
    }
    first = end;
  }
}

void TerrainFilter::update(const Grid& grid, Point moved, Heights& heights) noexcept {
  const float shift = moved.x / grid.dx;
  if (updates_ == 0 || !(abs(shift) < border - 1)) {
    mean_.fill(unknown);
    variance_.fill(0);
  }
  const float bounded = abs(shift) < border - 1 ? shift : 0;
  const int whole = static_cast<int>(std::floor(bounded));
  const float part = bounded - whole;

  // Carry the last estimate along, and see how far off it is.
  Heights expected;
  expected.fill(unknown);
  Heights doubt;
  Register compared = 0;
  Register offset = 0;
  for (int cell = 0; cell < grid.count; cell += register_width) {
    const auto carry = [&](const Padded& from) {
      const float* source = &from[border + cell + whole];
      return Register::load(source) * (1 - part) + Register::load(source + 1) * part;
    };
    const Register mean = carry(mean_) - moved.z;
    const Register surprise = Register::load(&heights[cell]) - mean;
    mean.store(&expected[cell]);
    (carry(variance_) + drift * drift).store(&doubt[cell]);
    compared += select(is_known(surprise), Register(1), Register(0));
    offset += select(is_known(surprise), surprise, Register(0));
  }
  const float count = sum(compared);
  const float rise = sum(offset) / max(count, 1.F);

  measure_slip(grid, bounded * grid.dx, expected, heights);

  // Each surprise is capped, so that the few cells at edges do not pass for noise.
  const float cap = updates_ <= 1 ? max_terrain_height : 2 * noise_ + drift;
  Register spread = 0;
  for (int cell = 0; cell < grid.count; cell += register_width) {
    const Register surprise =
        Register::load(&heights[cell]) - Register::load(&expected[cell]) - rise;
    spread += select(is_known(surprise), min(abs(surprise), cap), Register(0));
  }
  constexpr float deviation_per_mean_error = 1.2;
  constexpr int memory = 6;  // Updates.
  if (count > 0 && updates_ > 0) {
    noise_ += (deviation_per_mean_error * sum(spread) / count - noise_) / updates_;
  }
  updates_ = std::min(updates_ + 1, memory);

  // All cells rise and fall together with the chassis, so their common error is well measured.
  constexpr float common_gain = 0.4;
  const float noise = max(noise_ * noise_ - harmless_noise * harmless_noise, 0.F);
  for (int cell = 0; cell < grid.count; cell += register_width) {
    const Register measured = Register::load(&heights[cell]);
    const Register prior = Register::load(&expected[cell]) + common_gain * rise;
    const Register prior_variance = Register::load(&doubt[cell]);
    const Register::Mask both = is_known(measured - prior);
    const Register gain = select(both, prior_variance / (prior_variance + noise), Register(1));
    const Register mean = select(both, prior + gain * (measured - prior), measured);
    mean.store(&heights[cell]);
    mean.store(&mean_[border + cell]);
    (gain * noise).store(&variance_[border + cell]);
  }
}

/// Regresses the surprises on the ground's gradient: the coefficient is how much further the robot
/// went than was thought.
void TerrainFilter::measure_slip(const Grid& grid, float moved, const Heights& expected,
                                 const Heights& heights) noexcept {
  // Features must stand out from the noise. A step two cells high has a summed squared gradient
  // of 2.
  const float featureless = 1 + noise_ * noise_ / (harmless_noise * harmless_noise);
  constexpr float gain = 0.3;
  if (moved == 0) return;
  Register count = 0;
  Register gradients = 0;
  Register surprises = 0;
  Register products = 0;
  Register squares = 0;
  for (int cell = 1; cell < grid.count - 1; cell += register_width) {
    const Register gradient =
        (Register::load(&expected[cell + 1]) - Register::load(&expected[cell - 1])) *
        (0.5F / grid.dx);
    const Register surprise = Register::load(&heights[cell]) - Register::load(&expected[cell]);
    const Register::Mask usable =
        is_known(gradient * surprise) && Register::indices() < grid.count - 1.F - cell;
    const auto add = [&](Register& total, const Register& term) {
      total += select(usable, term, Register(0));
    };
    add(count, 1);
    add(gradients, gradient);
    add(surprises, surprise);
    add(products, gradient * surprise);
    add(squares, gradient * gradient);
  }
  const float mean_gradient = sum(gradients) / max(sum(count), 1.F);
  const float further = (sum(products) - mean_gradient * sum(surprises)) /
                        (max(sum(squares) - mean_gradient * sum(gradients), 0.F) + featureless);
  slip_ += gain * (clamp(-further / moved, -1, 2) - slip_);
}

void look(const Situation& situation, const Grid& grid, float floor, TerrainFilter* filter,
          View& view) noexcept {
  view.reversed = situation.speed < 0;
  view.speed = abs(situation.speed);
  view.pitch = view.reversed ? -situation.pitch : situation.pitch;
  view.angles = view.turn(situation.angles);
  view.setpoints = view.turn(situation.setpoints);

  resample(situation.terrain, grid, view.heights);
  if (filter != nullptr) {
    filter->update(grid, heading(situation.pitch) * situation.advance, view.heights);
  }
  if (view.reversed) std::reverse(view.heights.begin(), view.heights.begin() + grid.count);
  int known = 0;
  for (int cell = 0; cell < grid.count; ++cell) {
    view.known[cell] = std::isnan(view.heights[cell]) ? 0 : 1;
    known += std::isnan(view.heights[cell]) ? 0 : 1;
  }
  if (known < grid.count) fill_unknown(grid, floor, view.heights);
}

}  // namespace grouser
