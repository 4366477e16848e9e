// The ROS graph, through Cyclone DDS. It honours ROS's discovery variables and CYCLONEDDS_URI.
#pragma once

#include <map>

#include "bridge/wiring.hpp"

namespace grouser::bridge {

Instant instant_now();

/// Discards Cyclone's messages, which otherwise go to standard error and can block there.
void disable_dds_log();

/// One node. `send` may be called on any thread, and `graph` and `announce` on one of their own. Of
/// those in a process that share the usual sockets, the first must be destroyed last.
class Participant {
 public:
  enum class Sockets : std::uint8_t {
    usual,
    /// A second instance of Cyclone on the same domain, with sockets and threads of its own, so
    /// that no command queues behind a scan. See `has_own_sockets`.
    own,
  };

  /// Throws InputError if the domain cannot be joined.
  Participant(const RosSettings::Node& node, Sockets sockets = Sockets::usual);
  ~Participant();
  Participant(const Participant&) = delete;
  Participant& operator=(const Participant&) = delete;

  void subscribe(const Channel& channel);
  void advertise(const Channel& channel);
  /// Tells ROS tools the node's name and endpoints. The message is latched, so it is withdrawn
  /// whenever `layout` changes, and there is none while the layout is unknown.
  void announce(GidLayout layout);

  /// Never waits. On a topic that was not advertised, nothing is sent.
  void send(Topic topic, std::vector<std::byte> bytes);
  /// Waits until every reliable subscriber has what was sent, or for `patience`.
  void flush(Seconds patience);

  /// Waits for a message or the steady time `until`. Then hands over what has come.
  void receive(Seconds until, const std::function<void(const Arrival&)>& take);

  /// Whether `sender` is matched with the subscription to `topic`.
  [[nodiscard]] bool is_publishing(Topic topic, std::uint64_t sender) const;
  [[nodiscard]] bool has_subscriber(Topic topic) const;

  /// The endpoints of the other participants.
  std::vector<Endpoint> graph();

  /// False, though they were asked for, if CYCLONEDDS_URI allows only one instance.
  [[nodiscard]] bool has_own_sockets() const { return has_own_sockets_; }

 private:
  using Entity = std::int32_t;

  template <std::size_t GidSize>
  void announce_as();

  RosSettings::Node node_;
  Entity domain_ = 0;  ///< If this participant created it.
  bool has_own_sockets_ = false;
  Entity participant_ = 0;
  Entity waiter_ = 0;
  GidLayout announced_layout_ = GidLayout::unknown;
  Entity discovery_topic_ = 0;
  Entity discovery_writer_ = 0;
  std::vector<std::pair<Topic, Entity>> readers_;
  std::map<Topic, Entity> writers_;
  std::array<Entity, 2> spies_ = {};  ///< On subscriptions, and on publications.
  std::map<std::uint64_t, Endpoint> endpoints_;
};

}  // namespace grouser::bridge
