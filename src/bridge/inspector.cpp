#include "bridge/inspector.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include "base/table.hpp"
#include "bridge/cdr.hpp"
#include "bridge/reporter.hpp"
#include "runtime/operator_link.hpp"

namespace grouser::bridge {
namespace {

using enum Finding::Level;

constexpr std::size_t max_joints = 1000;
constexpr std::size_t max_points = 500'000;
constexpr float floor_range = 4;  // Reaches from the robot, within which the floor is sought.
constexpr double most_refused = 0.2;

/// Hz; enough that one lost message does not make the input stale.
double least_rate(Topic topic, const RosSettings& settings) {
  if (topic == Topic::imu) return 20;
  if (topic == Topic::odometry) return 5;
  return topic >= Topic::cloud ? 1.5 / settings.perception.max_age : 9;
}

}  // namespace

Inspector::Inspector(Board& board, std::function<void(const std::string&)> say,
                     const Instant& start)
    : board_(board),
      settings_(board.settings()),
      say_(std::move(say)),
      instruments_(board),
      mapper_(board, [](Topic, const ros::Bytes&) {}),
      stage_start_(board.moment(start)),
      flippers_(settings_, board.robot()) {
  mapper_.show_scans_to([this](const Mapper::Sighting& sighting) { take_scan(sighting); });
  steps_.push_back({fmt::format(
      "Stand the robot on a level floor, with {:.0f} m free ahead and behind, and every flipper "
      "straight out: the axle at its tip as high as its hinge.",
      std::ceil(2.4 * board.robot().reach()))});
  for (const int flipper : flippers_to_raise(settings_)) {
    const float angle = asked_angle(board.robot(), flipper);
    steps_.push_back(
        {fmt::format("{} the tip of the {} by {:.0f} degrees.", angle > 0 ? "Raise" : "Lower",
                     flipper_label(settings_, flipper), abs(angle) / degree)});
  }
  steps_.push_back({"Raise the robot's nose by 10 to 20 degrees, and prop it there."});
  steps_.push_back({"Set it down. Raise its left side by 10 to 20 degrees, and prop it there."});
  say_("Listening. This commands nothing: move the robot by hand, or with your own teleop.");
}

void Inspector::receive(const Arrival& arrival, const Instant& instant) {
  Moment now = board_.moment(instant);
  if (is_for_mapper(arrival.topic)) mapper_.receive(arrival, instant);
  if (Instruments::takes(arrival.topic)) instruments_.receive(arrival, now);
  if (arrival.topic == Topic::command && settings_.teleop.stamped) {
    board_.offer(arrival, now, [&](std::span<const std::byte> bytes) {
      std::ignore = board_.date(Topic::command, ros::decode<ros::TwistStamped>(bytes).header, now,
                                OperatorLink::lifetime);
    });
  }
  now = board_.moment(instant);
  if (std::isnan(now.time)) return;
  Traffic& traffic = traffic_[static_cast<int>(arrival.topic)];
  traffic = {traffic.count + 1, traffic.count == 0 ? now.time : traffic.first, now.time};
  if (!arrival.bytes) return;
  // These are read even if the node would refuse them, so that one run finds every fault.
  try {
    if (arrival.topic == Topic::imu) take_imu(ros::decode<ros::Imu>(*arrival.bytes), now);
    if (arrival.topic != Topic::joints) return;
    const auto message = ros::decode<ros::JointState>(*arrival.bytes);
    if (flippers_.add(message)) ++flipper_samples_;
    for (std::size_t i = 0; i < std::min(message.name.size(), message.position.size()); ++i) {
      if (current_.joints.size() >= max_joints || !std::isfinite(message.position[i])) continue;
      const auto [last, first] = last_positions_.try_emplace(message.name[i], message.position[i]);
      const double jump = message.position[i] - std::exchange(last->second, message.position[i]);
      // An encoder that wraps jumps by nearly a turn, and a gear only moves further.
      const double seam = abs(abs(jump) - 2 * pi) < 1 ? std::copysign(2 * pi, jump) : 0;
      current_.joints[message.name[i]] += first ? message.position[i] : jump - seam;
    }
  } catch (const InputError&) {
    return;  // The Board has the reason already.
  }
}

void Inspector::take_imu(const ros::Imu& message, const Moment& now) {
  if (step_ == 0) {
    try {
      seen_.imu_mount = board_.mount(settings_.imu, message.header.frame_id, now.time,
                                     /*allow_extrapolation=*/true);
    } catch (const InputError&) {
      seen_.imu_mount.reset();  // The poses will tell what it should be.
    }
  }
  const ImuReading reading =
      read_imu(message, settings_, seen_.imu_mount.value_or(Transform{}).rotation);
  const Position gyro = reading.gyro.value_or(Position{});
  if (!std::isfinite(length(gyro) + length(reading.accel.value_or(Position{})))) return;
  imu_.add(reading);
  // Messages may arrive in bursts, and the stamps serve here whichever clock they are on.
  const Seconds stamp = message.header.stamp.seconds();
  const Seconds time = stamp == 0 ? now.time : stamp;
  const Seconds elapsed = time - std::exchange(imu_time_, time);
  if (!(elapsed > 0) || elapsed > patience) return;
  current_.turned = current_.turned + gyro * elapsed;
  current_.since_before += elapsed;
}

void Inspector::take_scan(const Mapper::Sighting& sighting) {
  seen_.lidar_mount = sighting.body_from_sensor;
  seen_.placed_by = sighting.by;
  seen_.cloud_frame = sighting.frame;
  if (stage_ != Stage::watching || points_.size() > max_points) return;
  const float reach = board_.robot().reach();
  for (const Vec3<float>& point : moved_points(sighting.points, sighting.body_from_points)) {
    if (length(point) > 1.1F * reach && length(point) < floor_range * reach)
      points_.push_back(point);
  }
}

bool Inspector::hears_everything() const {
  return std::ranges::all_of(board_.channels(), [&](const Channel& channel) {
    return !is_needed(channel.topic) || traffic_[static_cast<int>(channel.topic)].count > 0;
  });
}

void Inspector::run(const Instant& instant, std::span<const Endpoint> graph) {
  if (verdict_) return;
  mapper_.run(instant);
  const Moment now = board_.moment(instant);
  const bool overdue = now.steady - stage_start_.steady > patience;
  if (stage_ == Stage::listening && hears_everything()) {
    ask();
  } else if (stage_ == Stage::listening && overdue) {
    stage_ = Stage::judging;
  } else if (stage_ == Stage::watching && (now.time - stage_start_.time >= watch_time || overdue)) {
    finish_watching(now);
  }
  if (stage_ == Stage::judging) conclude(now, graph);
}

void Inspector::ask() {
  stage_ = step_ < steps_.size() ? Stage::asking : Stage::judging;
  if (stage_ == Stage::judging) return;
  say_(fmt::format("\n{} of {}. {}\nThen press Enter, and keep it still.{}", step_ + 1,
                   steps_.size(), steps_[step_].request,
                   step_ == 0 ? "" : " To skip this, type s."));
}

void Inspector::answer(std::string_view line, const Instant& instant) {
  if (step_ > 0 && (plain_name(line) == "s" || plain_name(line) == "skip")) {
    ++step_;
    return ask();
  }
  stage_ = Stage::watching;
  stage_start_ = board_.moment(instant);
  imu_ = {};
  points_.clear();
  if (step_ > 0) return;
  // Until now the robot may have been carried about, among people, and its nodes been starting.
  mapper_.reset();
  const Board::Lock state = board_.lock();
  state->terrain.reset();
  for (Health& health : state->health) health.used = health.refused = 0;
}

void Inspector::finish_watching(const Moment& now) {
  current_.imu = imu_.take();
  if (const auto pose = mapper_.pose(); pose && abs(now.time - pose->time) < Mapper::max_age)
    current_.odometry_from_body = pose->transform;
  current_.floor = find_floor(points_, seen_.lidar_mount.translation);
  current_.terrain = board_.lock()->terrain;
  seen_.odometry_mount = mapper_.odometry_mount();
  steps_[step_++].seen = current_;
  Observation next;
  next.joints = current_.joints;
  next.up_before = current_.up();
  current_ = next;
  ask();
}

Finding Inspector::judge_input(const Channel& channel, const Moment& now) {
  const std::string where = fmt::format("{} on {}", channel.label, channel.name);
  const Traffic& traffic = traffic_[static_cast<int>(channel.topic)];
  if (traffic.count == 0) return {fault, fmt::format("nothing came from {}", where)};
  const Health health = board_.health(channel.topic);
  if (health.refused > most_refused * (health.used + health.refused)) {
    return {fault, fmt::format("{} of {} messages from {} cannot be used: {}", health.refused,
                               health.used + health.refused, where, health.problem)};
  }
  if (channel.topic == Topic::joints) {
    const std::vector<std::string> awaited = board_.lock()->awaited_joints;
    if (!awaited.empty())
      return {fault, fmt::format("{} lacks {}", channel.name, fmt::join(awaited, ", "))};
  }
  if (channel.topic == Topic::command) return {ok, where + ": its clock"};
  const double rate = ((channel.topic == Topic::joints ? flipper_samples_ : traffic.count) - 1) /
                      std::max(now.time - traffic.first, 1e-3);
  const double least = least_rate(channel.topic, settings_);
  if (rate < least && step_ > 0)
    return {fault, fmt::format("{} comes at {:.1f} Hz, and must reach {:g}", where, rate, least)};
  return {ok, fmt::format("{}: {:.0f} Hz, {}", where, rate,
                          settings_.node.check_stamps ? "on time" : "stamps not checked")};
}

void Inspector::conclude(const Moment& now, std::span<const Endpoint> graph) {
  Findings findings = judge_wiring(settings_, board_.channels(), graph);
  for (const std::string& guess : guesses_in(settings_)) findings.push_back({fault, guess});
  for (const Channel& channel : board_.channels()) {
    if (is_needed(channel.topic) ||
        (channel.topic == Topic::command && board_.health(channel.topic).arrived > 0)) {
      findings.push_back(judge_input(channel, now));
    }
  }
  if (const std::optional<Observation>& level = steps_.front().seen) {
    seen_.level = *level;
    for (std::size_t i = 1; i + 2 < steps_.size(); ++i) seen_.raised.push_back(steps_[i].seen);
    seen_.nose_up = steps_[steps_.size() - 2].seen;
    seen_.left_up = steps_.back().seen;
    for (const auto judge : {judge_joints, judge_sensors})
      std::ranges::copy(judge(board_.robot(), settings_, seen_), std::back_inserter(findings));
  }

  say_(format_findings(findings));
  const auto faults = std::ranges::count(findings, fault, &Finding::level);
  const auto skipped = std::ranges::count_if(steps_, [](const Step& step) { return !step.seen; });
  verdict_ = faults == 0 && skipped == 0;
  if (faults > 0) {
    say_(fmt::format("\nVerdict: do not drive. {} of the checks failed.", faults));
  } else if (skipped > 0) {
    say_(fmt::format("\nVerdict: incomplete. {} of the poses were skipped.", skipped));
  } else {
    say_(
        "\nVerdict: the inputs are right. The outputs cannot be checked without moving: on blocks, "
        "run this check with --stop-test, and see that each manual command moves its own flipper.");
  }
  if (const std::string changes = format_changes(findings); !changes.empty()) say_(changes);
}

}  // namespace grouser::bridge
