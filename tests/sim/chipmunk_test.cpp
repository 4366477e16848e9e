// The simulator against Chipmunk, on crossings drawn from a seed.
#include <gtest/gtest.h>

#include "chipmunk/crossing.hpp"

namespace grouser {
namespace {

void expect_agreement(ChipmunkSettings settings) {
  constexpr int crossings = 300;
  Agreement agreement;
  for (int index = 0; index < crossings; ++index) {
    const Crossing crossing = draw_crossing(Random(1).fork(index));
    agreement.add(cross_in_simulator(crossing), cross_in_chipmunk(crossing, settings));
  }
  std::cout << 100 * agreement.outcomes() << "% agree: " << agreement.count(Outcome::reached)
            << " reached, " << agreement.count(Outcome::tipped) << " tipped, "
            << agreement.count(Outcome::stuck) << " stuck; pitch " << agreement.pitch_rms() / degree
            << " degrees RMS\n";
  EXPECT_GE(agreement.outcomes(), 0.95);
  EXPECT_LE(agreement.pitch_rms(), 3 * degree);
  for (const Outcome outcome : {Outcome::reached, Outcome::tipped, Outcome::stuck}) {
    EXPECT_GE(agreement.count(outcome), 10);
  }
}

TEST(Chipmunk, AgreesOnOutcomesAndPitchAtItsCheapestSettings) {
  expect_agreement(cheapest_chipmunk);
}

}  // namespace
}  // namespace grouser
