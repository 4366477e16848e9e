#include "gazebo/sites.hpp"

#include <gtest/gtest.h>
#include <rapidcheck/gtest.h>

#include "gazebo/rubble.hpp"
#include "support/errors.hpp"
#include "support/scratch.hpp"

namespace grouser {
namespace {

Site built(const std::string& name, const MeshRoute& route = {}) {
  Random random(1);
  return find_sites(name, load_robot("nubot"), route).front().build(random);
}

/// The highest triangle over a place, by brute force. It counts only those that face up.
float top_at(const Mesh& mesh, float x, float y) {
  float top = -INFINITY;
  for (const auto& triangle : mesh.triangles) {
    const auto corner = [&](int i) {
      return vector_of(mesh.vertices[triangle[i % 3]]) - Vec3<float>{x, y, 0};
    };
    float area = 0;
    float height = 0;
    bool inside = true;
    for (int i = 0; i < 3; ++i) {
      const float weight = cross(corner(i + 1), corner(i + 2)).z;
      inside = inside && weight >= 0;
      area += weight;
      height += weight * corner(i).z;
    }
    if (inside && area > 1e-7F) top = max(top, height / area);
  }
  return top;
}

RC_GTEST_PROP(Sites, AnExtrudedCourseHasItsProfileAtEveryWidth, (std::uint64_t seed)) {
  Random random(seed);
  const Robot robot = load_robot("nubot");
  const auto course = find_courses("random").front().draw(abilities_of(robot, {}), random);
  const Site site = extrude(course, robot);
  const float x = random.uniform(site.lines.start - 1, site.lines.finish + 1);
  RC_ASSERT(abs(top_at(site.mesh, x, random.uniform(-2, 2)) - course->height_at(x)) < 2e-3F);
}

RC_GTEST_PROP(Sites, NeighbouringPostsDifferByAtMostTheirWidth, (std::uint64_t seed)) {
  Random random(seed);
  const Mesh mesh = stepfield_3d(static_cast<StepfieldType>(random.below(3)), 0.1, random);
  const float x = 0.13F + 0.1F * random.below(23);
  const float y = -0.73F + 0.1F * random.below(16);
  RC_ASSERT(top_at(mesh, x, y) > 0.04F);
  RC_ASSERT(abs(top_at(mesh, x, y) - top_at(mesh, x - 0.1F, y)) < 0.101F);
  RC_ASSERT(abs(top_at(mesh, x, y) - top_at(mesh, x, y - 0.1F)) < 0.101F);
}

TEST(Sites, RubbleHasThePapersSizeAndDiffersFromLeftToRight) {
  const Site site = built("rubble");
  EXPECT_NEAR(site.profile->last().x - site.profile->first().x, 7.5, 0.2);
  float highest = 0;
  float difference = 0;
  for (int i = 0; i < 150; ++i) {
    const float left = max(top_at(site.mesh, i * 0.05F, 0.2), 0.F);
    const float right = max(top_at(site.mesh, i * 0.05F, -0.2), 0.F);
    highest = std::max({highest, left, right});
    difference += abs(left - right) / 150;
  }
  EXPECT_NEAR(highest, 0.7, 0.04);
  EXPECT_GT(difference, 0.03);

  const Site back = built("rubble-back");
  const float span = site.profile->last().x;
  EXPECT_NEAR(top_at(back.mesh, span - 1.7F, -0.21), top_at(site.mesh, 1.7, 0.21), 0.005);
}

TEST(Sites, ALineThatEndsOnTheMeshKeepsTheRobotWithinIt) {
  const Scratch folder;
  Mesh mesh;
  add_box(mesh, {{13, 5, 2.1}}, {6, 2, 0.2});
  const std::string file = folder.write("deck.stl", stl_of(mesh));
  const Site site = built(file, {{}, {"10,5", "14,5"}});
  EXPECT_NEAR(site.lines.start, -1, 0.02);
  EXPECT_NEAR(site.lines.finish, 4 - 0.702, 0.02);
  EXPECT_NEAR(site.profile->height_at(1) - site.profile->height_at(-1), 0.2, 1e-3);
  EXPECT_NEAR(top_at(site.mesh, 1, 0.1), site.profile->height_at(1), 1e-3);
  EXPECT_THAT(error_of([&] { built(file, {{}, {"12,5", "13,5"}}); }),
              testing::HasSubstr("no room"));
}

}  // namespace
}  // namespace grouser
