// What `grouser` and `grouser-gazebo` say to each other, as plain bytes over a socket. They are two
// programs because Gazebo brings its own builds of libraries that Grouser uses too.
//
// A Setup comes first. Then a Report and an Order take turns, one sample period apart, until the
// socket is closed. Flippers are front-left, front-right, rear-left, rear-right, tip-up positive.
#pragma once

#include <sys/socket.h>

#include <array>
#include <cerrno>
#include <cstdint>
#include <span>

namespace grouser::wire {

/// Both programs come from one source. This changes with any struct below, to catch a stale build.
inline constexpr std::uint32_t version = 1;

/// Of the temporary folder that holds the world file. Whichever program ends last removes it.
inline constexpr const char* folder_prefix = "grouser-gazebo-";

// Names in the world file.
inline constexpr const char* robot_model = "robot";
inline constexpr const char* chassis_link = "chassis";
inline constexpr const char* hinge_wheel = "root";  ///< A collision of a flipper.
inline constexpr std::array<const char*, 2> track_links = {"left_track", "right_track"};
/// Each joint has its link's name, with "_joint" after it.
inline constexpr std::array<const char*, 4> flipper_links = {
    "front_left_flipper", "front_right_flipper", "rear_left_flipper", "rear_right_flipper"};

using Triple = std::array<float, 3>;

struct Servo {
  float start_angle = 0;
  float gain = 0;  ///< 1/s
  float max_rate = 0;
  float max_acceleration = 0;
};

struct Setup {
  std::uint32_t version = wire::version;
  std::uint32_t steps_per_order = 0;
  std::array<Servo, 4> servos = {};
  float belt_acceleration = 0;  ///< m/s²
  float turn_acceleration = 0;  ///< rad/s²
  float face_friction = 0;
  float edge_friction = 0;
  float wall_friction = 0;  ///< Of faces whose normals rise by less than `wall_cosine`.
  float wall_cosine = 0;
  float side_friction = 0;     ///< Across a belt.
  float passive_friction = 0;  ///< Of the belly, and of a belt's flank.
};

struct Order {
  float speed = 0;
  float turn = 0;
  std::array<float, 4> setpoints = {};
  /// If not negative, the next report has a scan, with its beams turned by this share of a column.
  float scan_phase = -1;
};

struct Report {
  static constexpr std::uint32_t max_contacts = 64;

  // Of the chassis centre, in the world.
  std::array<double, 3> position = {};
  std::array<double, 4> rotation = {};  ///< x, y, z, w
  std::array<double, 3> velocity = {};
  std::array<double, 3> spin = {};
  std::array<float, 4> angles = {};
  std::array<float, 4> torques = {};
  std::uint32_t borne = 0;  ///< Whether the chassis, a main track or a hinge's wheel has touched.
  std::uint32_t contact_count = 0;
  std::array<Triple, max_contacts> contacts = {};
  std::uint32_t point_count = 0;  ///< As many Triples follow, in the lidar's frame.
};

/// False if the other side is gone.
template <class Value>
bool send(int socket, std::span<const Value> values) {
  for (std::span<const std::byte> rest = std::as_bytes(values); !rest.empty();) {
    const ssize_t sent = ::send(socket, rest.data(), rest.size(), MSG_NOSIGNAL);
    if (sent < 0 && errno != EINTR) return false;
    if (sent > 0) rest = rest.subspan(sent);
  }
  return true;
}

template <class Value>
bool receive(int socket, std::span<Value> values) {
  for (std::span<std::byte> rest = std::as_writable_bytes(values); !rest.empty();) {
    const ssize_t received = ::recv(socket, rest.data(), rest.size(), 0);
    if (received == 0 || (received < 0 && errno != EINTR)) return false;
    if (received > 0) rest = rest.subspan(received);
  }
  return true;
}

}  // namespace grouser::wire
