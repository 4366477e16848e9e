#include "control/policy_file.hpp"

#include "base/json.hpp"
#include "control/controllers.hpp"
#include "support/errors.hpp"

namespace grouser {
namespace {

const Robot nubot = load_robot("nubot");

Mlp drawn(std::vector<int> sizes, bool activates_last = false) {
  Random random(sizes.size());
  Mlp mlp(std::move(sizes), activates_last);
  mlp.initialize(random);
  return mlp;
}

Policy paper_policy() {
  return {"d3qn", nubot, Layout::paper(nubot),
          Network(drawn({15, 32, 4}, true), drawn({7, 16, 10}))};
}

Policy smooth_policy() {
  const Layout layout = Layout::smooth(nubot, 0.3);
  return {"ppo", nubot, layout, Network(std::nullopt, drawn({layout.inputs(), 16, 2}))};
}

std::string error_in(const std::string& json, const Robot& user = nubot) {
  return error_of([&] { parse_policy(json, "policy.json", user); });
}

/// The error after setting one value of a good file.
std::string error_with(const char* pointer, const Json& value) {
  Json file = Json::parse(policy_to_json(smooth_policy()));
  file.at(Json::json_pointer(pointer)) = value;
  return error_in(to_text(file));
}

TEST(PolicyFile, ReadsBackExactly) {
  for (const Policy& policy : {paper_policy(), smooth_policy()}) {
    const std::string json = policy_to_json(policy);
    const Policy copy = parse_policy(json, "p", nubot);
    EXPECT_TRUE(
        std::ranges::equal(copy.network.head_parameters(), policy.network.head_parameters()));
    EXPECT_EQ(policy_to_json(copy), json);
  }
}

TEST(PolicyFile, ACutAtAnyPointIsRefused) {
  const std::string json = policy_to_json(paper_policy());
  for (std::size_t size = 0; size < json.size() - 1; size += 97) {
    ASSERT_THAT(error_in(json.substr(0, size)), HasSubstr("policy.json: cut short")) << size;
  }
}

TEST(PolicyFile, AnotherRobotsPolicyIsRefusedByItsFiguresNotItsName) {
  const std::string json = policy_to_json(smooth_policy());
  EXPECT_THAT(
      error_in(json, load_robot("marv")),
      HasSubstr(
          "another robot: chassis.length_m was 0.552 in training (robot \"nubot\"), but is 0.512"));
  Robot changed = nubot;
  changed.name = "renamed";
  changed.lidar.position.z += 0.1;
  EXPECT_EQ(error_in(json, changed), "no error");
  changed.flippers[rear] = {};
  EXPECT_THAT(error_in(json, changed), HasSubstr("rear_flipper.count was 2"));
}

TEST(PolicyFile, EveryPartIsChecked) {
  EXPECT_THAT(error_with("/version", 2), HasSubstr("the format version is 2"));
  EXPECT_THAT(error_with("/format", "other"), HasSubstr("not a Grouser policy"));
  EXPECT_THAT(error_with("/network/head/parameters/20", 3.5), HasSubstr("fails its self-check"));
  EXPECT_THAT(error_with("/network/head/parameters/20", nullptr), HasSubstr("not a whole policy"));
  EXPECT_THAT(error_with("/network/head/sizes/1", 3e38), HasSubstr("expected 1 to 512"));
  EXPECT_THAT(error_with("/network/head/sizes/1", 17), HasSubstr("its sizes call for"));
  EXPECT_THAT(error_with("/network/head/activation", "tanh"), HasSubstr("unknown activation"));
  EXPECT_THAT(error_with("/observation/height_scale_m", 0.5), HasSubstr("fails its self-check"));
  EXPECT_THAT(error_with("/observation/cell_width_m", 0.05), HasSubstr("fails its self-check"));
  EXPECT_THAT(error_with("/observation/angle_limit_rad", 3), HasSubstr("fails its self-check"));
  EXPECT_THAT(error_with("/observation/inputs/0", "other"), HasSubstr("observation.inputs"));
  EXPECT_THAT(error_with("/decision_period_s", 0.6), HasSubstr("fails its self-check"));
  EXPECT_THAT(error_with("/decision_period_s", -1), HasSubstr("decision_period_s is -1"));
  EXPECT_THAT(error_with("/example/output", Json::array()), HasSubstr("fails its self-check"));
  EXPECT_THAT(error_in(std::string(100'000, '[')), HasSubstr("nested deeper"));
}

TEST(Controllers, FixedTakesAnglesInDegrees) {
  const Pair<float> goal = make_controller("fixed:30,-10", nubot)->decide({});
  EXPECT_FLOAT_EQ(goal[front], 30 * degree);
  EXPECT_FLOAT_EQ(goal[rear], -10 * degree);
  EXPECT_THAT(error_of([] { make_controller("fixed:30", nubot); }), HasSubstr("not two angles"));
  EXPECT_THAT(error_of([] { make_controller("fixed:0,175", nubot); }), HasSubstr("-170 to 170"));
  EXPECT_THAT(error_of([] { make_controller("fixd", nubot); }), HasSubstr("did you mean fixed?"));
}

}  // namespace
}  // namespace grouser
