// What the node's threads share. The Pilot answers the operator, the Mapper reads scans, and the
// Reporter talks. None waits for another's work: a lock is held only to copy a few values.
#pragma once

#include <pthread.h>

#include <deque>
#include <mutex>

#include "base/error.hpp"
#include "bridge/frames.hpp"
#include "bridge/topics.hpp"
#include "bridge/unit_checks.hpp"

namespace grouser::bridge {

struct Moment {
  Seconds steady;  ///< Runs on even if a simulation is paused.
  Seconds time;    ///< For the runtime and perception: steady, or simulated. NaN before a /clock.
  Seconds ros;     ///< For stamps: the wall's, or simulated.
};

/// How an input has fared. Times are steady.
struct Health {
  static constexpr Seconds never = -1e18;

  std::int64_t arrived = 0;
  std::int64_t used = 0;
  std::int64_t refused = 0;
  Seconds last_used = never;
  Seconds last_refused = never;
  std::string problem;          ///< With the last that was refused.
  bool has_unit_error = false;  ///< The newest message was refused with a UnitError.
};

/// How the robot stood at one time.
struct Stance {
  Seconds time = 0;
  float pitch = 0;
  float roll = 0;
  FourFlippers flippers;
};

/// A profile that owns its heights.
struct Terrain {
  Seconds time = 0;  ///< Of the pose that it was cut at.
  float x0 = 0;
  float dx = 0;
  std::vector<float> z;
};

/// As in "manual held no_operator", or "auto driving".
std::string mode_of(const Decision& decision);

/// Its holder runs at the priority of whoever waits, so the command path cannot be kept waiting by
/// a batch thread that has lost its core.
class InheritingMutex {
 public:
  InheritingMutex();
  InheritingMutex(const InheritingMutex&) = delete;
  InheritingMutex& operator=(const InheritingMutex&) = delete;
  ~InheritingMutex() { pthread_mutex_destroy(&mutex_); }

  void lock() { pthread_mutex_lock(&mutex_); }
  void unlock() { pthread_mutex_unlock(&mutex_); }

 private:
  pthread_mutex_t mutex_;
};

class Board {
 public:
  /// A stamp may be this far ahead of the node's clock, s.
  static constexpr Seconds max_lead = 0.25;

  struct State {
    Frames frames;
    std::array<Health, topic_count> health;
    std::deque<Stance> stances;      ///< Of the last seconds, the oldest first.
    std::optional<Terrain> terrain;  ///< Until the Pilot takes it.
    Seconds simulated_time = NAN;
    Decision decision = {{}, Reason::no_operator, false};
    std::vector<std::string> awaited_joints;
    bool enable_ignored = false;
  };

  class Lock {
   public:
    Lock(InheritingMutex& mutex, State& state) : lock_(mutex), state_(&state) {}
    State* operator->() const { return state_; }

   private:
    std::scoped_lock<InheritingMutex> lock_;
    State* state_;
  };

  Board(Robot robot, RosSettings settings)
      : robot_(std::move(robot)),
        settings_(std::move(settings)),
        channels_(channels_of(settings_)) {}

  [[nodiscard]] const Robot& robot() const { return robot_; }
  [[nodiscard]] const RosSettings& settings() const { return settings_; }
  [[nodiscard]] const std::vector<Channel>& channels() const { return channels_; }
  [[nodiscard]] Lock lock() { return {mutex_, state_}; }

  [[nodiscard]] Moment moment(const Instant& now);

  /// Throws InputError, and leaves the node without a time, if /clock runs at an impossible rate.
  void set_clock(const ros::Clock& message, const Moment& now);

  /// `stamp` as a `Moment::time`. A zero stamp is `now`, as is any if stamps are not checked.
  [[nodiscard]] Seconds convert_stamp(const ros::Time& stamp, const Moment& now) const;
  /// Likewise, for a message on `topic`. Throws InputError if it is older than `max_age`, from the
  /// future, or in the wrong unit.
  [[nodiscard]] Seconds date(Topic topic, const ros::Header& header, const Moment& now,
                             Seconds max_age);

  /// The pose of a sensor from the chassis centre: the settings' own, or else that of `frame` in tf
  /// at `time`. Throws InputError; see `TransformLookup::get_checked_transform`.
  [[nodiscard]] Transform mount(const SensorSettings& sensor, std::string_view frame, Seconds time,
                                bool allow_extrapolation = false);
  /// Likewise, from tf alone.
  [[nodiscard]] Transform body_from(std::string_view frame, Seconds time,
                                    bool allow_extrapolation = false);

  /// Calls `use` with the message's bytes, and notes how that went. It may throw InputError.
  void offer(const Arrival& arrival, const Moment& now,
             const std::function<void(std::span<const std::byte>)>& use);
  [[nodiscard]] Health health(Topic topic) { return lock()->health[static_cast<int>(topic)]; }

 private:
  Robot robot_;
  RosSettings settings_;
  std::vector<Channel> channels_;
  // Only the thread that receives a topic uses its check, so these need no lock.
  ClockRateCheck clock_check_;
  std::array<StampUnitCheck, topic_count> stamp_checks_;
  InheritingMutex mutex_;
  State state_;
};

}  // namespace grouser::bridge
