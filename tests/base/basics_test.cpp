#include "base/random.hpp"
#include "base/vec2.hpp"
#include "support/errors.hpp"
#include "support/scratch.hpp"

namespace grouser {
namespace {

TEST(Heading, MatchesTheStandardLibraryInEveryLane) {
  for (int step = -700; step <= 700; ++step) {
    const Lanes angles = step * 0.01F + Lanes::indices() * 1e-3F;
    const Vec2<Lanes> found = heading(angles);
    for (int lane = 0; lane < Lanes::width; ++lane) {
      ASSERT_NEAR(found.x[lane], std::cos(angles[lane]), 1.5e-6);
      ASSERT_NEAR(found.z[lane], std::sin(angles[lane]), 1.5e-6);
    }
  }
}

TEST(Random, NormalNoiseHasTheMomentsOfAGaussianAndIndependentNeighbours) {
  Random random(1);
  std::vector<float> values(200'001, 1);
  random.add_normal(values, 2);
  double mean = 0;
  double variance = 0;
  double fourth = 0;
  double neighbours = 0;
  for (std::size_t i = 1; i < values.size(); ++i) {
    const double value = (values[i] - 1) / 2;
    mean += value / 2e5;
    variance += value * value / 2e5;
    fourth += std::pow(value, 4) / 2e5;
    neighbours += value * (values[i - 1] - 1) / 2 / 2e5;
  }
  EXPECT_NEAR(mean, 0, 0.01);
  EXPECT_NEAR(variance, 1, 0.015);
  EXPECT_NEAR(fourth, 3, 0.1);
  EXPECT_NEAR(neighbours, 0, 0.01);
}

TEST(Random, AForkDependsOnItsParentAndItsKeyAlone) {
  EXPECT_EQ(Random(1).fork(2).next(), Random(1).fork(2).next());
  EXPECT_NE(Random(1).fork(2).next(), Random(2).fork(1).next());
  EXPECT_NE(Random(1).fork(2).next(), Random(1).fork(3).next());
}

TEST(Files, ReadingNamesWhatWentWrong) {
  const Scratch scratch;
  EXPECT_THAT(error_of([&] { read_file(scratch / "none", mebibyte); }), HasSubstr("No such file"));
  EXPECT_THAT(error_of([&] { read_file(scratch / "", mebibyte); }), HasSubstr("Is a directory"));
  const std::string big = scratch.write("big", std::string(mebibyte + 1, 'x'));
  EXPECT_THAT(error_of([&] { read_file(big, mebibyte); }), HasSubstr("limit of 1 MiB"));
}

}  // namespace
}  // namespace grouser
