#include "control/terrain_view.hpp"

#include <gtest/gtest.h>
#include <rapidcheck/gtest.h>

#include "base/random.hpp"

namespace grouser {
namespace {

constexpr Grid grid = {48, 0.06};

RC_GTEST_PROP(Resample, ASlopeSampledAnyhowGivesItsHeightsAtTheCells, (std::uint64_t seed)) {
  Random random(seed);
  const float dx = random.uniform(0.005, 0.06);
  const float x0 = random.uniform(-3, -2);
  std::vector<float> z(static_cast<int>(5 / dx));
  for (std::size_t i = 0; i < z.size(); ++i) z[i] = 0.3F * (x0 + i * dx);
  Heights heights;
  resample({x0, dx, z}, grid, heights);
  for (int cell = 0; cell < grid.count; ++cell)
    RC_ASSERT(abs(heights[cell] - 0.3F * grid.x(cell)) < 2e-3F);
}

TEST(Resample, WhatIsMissingOrAbsurdIsUnknown) {
  const std::vector<float> z = {1, NAN, INFINITY, 1e30};
  Heights heights;
  resample({-0.1, 0.1, z}, {7, 0.1}, heights);
  for (int cell = 0; cell < 7; ++cell) EXPECT_EQ(std::isnan(heights[cell]), cell != 2) << cell;
  for (const float dx : {0.F, -0.1F, NAN, INFINITY, 1e-44F}) {
    resample({0, dx, z}, {7, 0.1}, heights);
    EXPECT_TRUE(std::isnan(heights[0])) << dx;
  }
}

TEST(FillUnknown, NeverReadsAsFlat) {
  Heights heights = {0, NAN, NAN, NAN, 0, -0.2, NAN, NAN};
  fill_unknown({8, 0.1}, 9, heights);
  const std::array<float, 8> expected = {0, -0.05, -0.1, -0.05, 0, -0.2, -0.25, -0.3};
  for (int cell = 0; cell < 8; ++cell) EXPECT_NEAR(heights[cell], expected[cell], 1e-6);
}

/// The RMS error of the filtered cells near the robot, driving towards a step.
float error_at_a_step(float noise, TerrainFilter& filter) {
  Random random(1);
  double squares = 0;
  int count = 0;
  for (int update = 0; update < 60; ++update) {
    Heights truth = {};
    for (int cell = 0; cell < grid.count; ++cell) {
      truth[cell] = 0.2F * clamp((0.045F * update + grid.x(cell) - 2) / grid.dx + 0.5F, 0, 1);
    }
    Heights seen = truth;
    random.add_normal(seen, noise);
    filter.update(grid, {0.045, 0}, seen);
    for (int cell = 12; cell < 36 && update >= 20; ++cell, ++count)
      squares += std::pow(seen[cell] - truth[cell], 2);
  }
  return std::sqrt(squares / count);
}

TEST(TerrainFilter, PassesACleanProfileThrough) {
  TerrainFilter filter;
  EXPECT_LT(error_at_a_step(0, filter), 1e-6);
}

TEST(TerrainFilter, MeasuresHeavyNoiseAndRemovesMostOfIt) {
  TerrainFilter filter;
  EXPECT_LT(error_at_a_step(0.1, filter), 0.035);
  EXPECT_NEAR(filter.noise(), 0.1, 0.02);
}

TEST(TerrainFilter, SeesThatARobotIsHeldUp) {
  TerrainFilter moving;
  error_at_a_step(0.01, moving);
  EXPECT_NEAR(moving.slip(), 0, 0.25);
  TerrainFilter held;
  for (int update = 0; update < 20; ++update) {
    Heights heights = {};
    std::fill(heights.begin() + 36, heights.end(), 0.2F);
    held.update(grid, {0.045, 0}, heights);
  }
  EXPECT_GT(held.slip(), 0.6);
}

TEST(TerrainFilter, KeepsUnknownUnknownAndSurvivesAJump) {
  TerrainFilter filter;
  for (const float moved : {0.F, 0.05F, 1e9F, NAN, -0.05F}) {
    Heights heights = {};
    heights[30] = NAN;
    filter.update(grid, {moved, 0}, heights);
    for (int cell = 0; cell < grid.count; ++cell)
      ASSERT_EQ(std::isnan(heights[cell]), cell == 30) << moved;
  }
}

}  // namespace
}  // namespace grouser
