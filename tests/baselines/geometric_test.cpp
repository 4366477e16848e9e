#include "control/geometric.hpp"

#include <gtest/gtest.h>

#include "base/random.hpp"
#include "model/outline.hpp"

namespace grouser {
namespace {

TEST(Geometric, AFlipperAtItsTouchingAngleHasThePointOnItsUnderside) {
  const Flipper flipper = load_robot("absolem").flippers[front];
  Random random(1);
  for (int trial = 0; trial < 200; ++trial) {
    const float distance =
        random.uniform(1.01F * flipper.root_radius, flipper.length + 0.99F * flipper.tip_radius);
    const Point point = heading(random.uniform(-1.5, 1.5)) * distance;
    const Capsule<float> belt =
        CapsuleSize(flipper).at<float>({0, 0}, heading(touching_angle(flipper, point)));
    const float along = clamp(belt.nearest_along(point), 0, flipper.length);
    EXPECT_NEAR(length(point - belt.centre_at(along)), belt.radius_at(along), 1e-4);
    EXPECT_LT(cross(belt.axis, point), 0);
  }
}

TEST(Geometric, AFlipperCannotTouchAPointBeyondItsTip) {
  EXPECT_EQ(touching_angle(load_robot("nubot").flippers[front], {0.5, 0}), -INFINITY);
}

}  // namespace
}  // namespace grouser
