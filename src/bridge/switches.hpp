// Bool publishers repeat their state, latch it and restart. These classes extract the operator's
// actions from such streams.
#pragma once

#include <map>
#include <set>
#include <utility>

#include "bridge/topics.hpp"

namespace grouser::bridge {

/// Detects a deliberate switch to `active_value`, the value that permits motion. That is either an
/// edge in one publisher's messages, or a one-shot: the only message of a publisher that then
/// leaves the graph, as `ros2 topic pub --once` does. A repeated value never counts, at any period.
class EdgeDetector {
 public:
  /// Seconds in which a one-shot publisher must leave the graph.
  static constexpr Seconds one_shot_timeout = 2;
  /// Seconds after an edge or a one-shot in which another one-shot is taken for a shell loop. The
  /// other value ends the interval.
  static constexpr Seconds min_one_shot_interval = 5;

  enum class Kind : std::uint8_t {
    duplicate,  ///< Already received, or out of order: each topic has several readers.
    level,      ///< A repeat, or the other value.
    first,      ///< A publisher's first message. `poll_one_shot` decides whether it counts.
    edge,
  };

  /// A loop may already be running at `start_time`. So a one-shot within `min_one_shot_interval` of
  /// it is confirmed only once that interval has passed without another.
  EdgeDetector(Topic topic, bool active_value, IsPublishing is_publishing, Seconds start_time)
      : topic_(topic),
        active_value_(active_value),
        is_publishing_(std::move(is_publishing)),
        ready_time_(start_time + min_one_shot_interval) {}

  Kind update(bool value, const Arrival& arrival, Seconds now) {
    if (last_samples_.size() > max_publishers) last_samples_.clear();
    const auto [entry, is_first] =
        last_samples_.try_emplace(arrival.sender, Sample{value, 0, -INFINITY});
    const Sample last = entry->second;
    const bool is_old =
        arrival.sent < last.sent || (arrival.sent == last.sent && value == last.value);
    if (is_old && arrival.sent != 0 && now - last.receive_time <= max_reorder_delay)
      return Kind::duplicate;
    entry->second = {value, arrival.sent, now};

    if (value != active_value_) {
      cancel_one_shot();
      ready_time_ = last_activation_time_ = -INFINITY;
      return Kind::level;
    }
    if (!is_first) {
      if (one_shot_ && one_shot_->sender == arrival.sender) cancel_one_shot();
      if (value == last.value) return Kind::level;
      last_activation_time_ = now;
      return Kind::edge;
    }
    cancel_one_shot();
    if (now - std::exchange(last_activation_time_, now) < min_one_shot_interval) return Kind::level;
    one_shot_ = {arrival.sender, now + one_shot_timeout,
                 now < ready_time_ ? now + min_one_shot_interval : now};
    return Kind::first;
  }

  /// Returns true once, when the pending one-shot is confirmed. Call it at every tick.
  bool poll_one_shot(Seconds now) {
    if (!one_shot_) return false;
    if (is_publishing(one_shot_->sender)) {
      if (now > one_shot_->deadline) cancel_one_shot();
      return false;
    }
    if (now < one_shot_->confirm_time) return false;
    cancel_one_shot();
    return true;
  }
  [[nodiscard]] bool has_pending_one_shot() const { return one_shot_.has_value(); }
  void cancel_one_shot() { one_shot_.reset(); }

  [[nodiscard]] bool is_publishing(std::uint64_t sender) const {
    return is_publishing_ && is_publishing_(topic_, sender);
  }
  /// `sender` must be that of the last `update`.
  [[nodiscard]] bool get_last_value(std::uint64_t sender) const {
    return last_samples_.at(sender).value;
  }

 private:
  static constexpr std::size_t max_publishers = 1000;
  /// Seconds. An older source timestamp after this long means that the sender's clock stepped back.
  static constexpr Seconds max_reorder_delay = 1.5;

  struct Sample {
    bool value;
    Seconds sent;
    Seconds receive_time;
  };
  struct OneShot {
    std::uint64_t sender;
    Seconds deadline;  ///< For the publisher to leave.
    Seconds confirm_time;
  };

  Topic topic_;
  bool active_value_;
  IsPublishing is_publishing_;
  Seconds ready_time_;
  Seconds last_activation_time_ = -INFINITY;
  std::map<std::uint64_t, Sample> last_samples_;
  std::optional<OneShot> one_shot_;
};

/// Holds while any publisher's last value is true. Another publisher can release a stop only if its
/// owner has left the graph, by an edge or a one-shot, and once the operator requests no motion.
class StopLatch {
 public:
  StopLatch(IsPublishing is_publishing, Seconds start_time)
      : detector_(Topic::stop, false, std::move(is_publishing), start_time) {}

  void update(bool stop, const Arrival& arrival, Seconds now) {
    using enum EdgeDetector::Kind;
    const EdgeDetector::Kind kind = detector_.update(stop, arrival, now);
    // A stop counts even as a duplicate. The release that followed it is then delivered again too.
    if (stop) {
      owners_.insert(arrival.sender);
      departed_owners_.clear();
      return;
    }
    if (kind != duplicate || !detector_.get_last_value(arrival.sender))
      owners_.erase(arrival.sender);
    if (kind == duplicate || kind == level) return;
    is_release_requested_ = kind == edge;
    departed_owners_ = owners_;
    std::erase_if(departed_owners_,
                  [&](std::uint64_t owner) { return detector_.is_publishing(owner); });
  }

  /// Returns whether the stop holds. Call it at every tick.
  [[nodiscard]] bool poll(Seconds now, bool is_at_rest) {
    is_release_requested_ = detector_.poll_one_shot(now) || is_release_requested_;
    if (is_at_rest && std::exchange(is_release_requested_, false))
      std::erase_if(owners_, [&](std::uint64_t owner) { return departed_owners_.contains(owner); });
    return !owners_.empty();
  }

 private:
  EdgeDetector detector_;
  bool is_release_requested_ = false;
  std::set<std::uint64_t> owners_;
  std::set<std::uint64_t> departed_owners_;  ///< At the time of the last release request.
};

}  // namespace grouser::bridge
