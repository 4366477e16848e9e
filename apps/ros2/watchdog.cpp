#include "watchdog.hpp"

#include <poll.h>
#include <sys/prctl.h>
#include <sys/socket.h>
#include <sys/wait.h>
#include <unistd.h>

#include <thread>

#include "bridge/base_command.hpp"
#include "bridge/pilot.hpp"
#include "participant.hpp"

namespace grouser::bridge {
namespace {

constexpr char heartbeat_byte = 'h';
constexpr char disarm_byte = 'd';
constexpr Seconds heartbeat_period = 0.05;
constexpr Seconds discovery_timeout = 5;
constexpr int stop_period_ms = 10;

/// Writes on its own thread, so that a full pipe or a paused terminal cannot delay a stop.
void log_async(std::string line) {
  std::thread([line = std::move(line)] {
    std::ignore = write(STDERR_FILENO, line.data(), line.size());
  }).detach();
}

/// Joins the graph, and publishes zero commands until `is_done` returns true.
void publish_stops(const RosSettings& settings,
                   const std::function<bool(const Participant&)>& is_done) {
  log_async("watchdog: the node has died or hangs; sending a stop to the base\n");
  try {
    Participant participant(settings.node);
    for (const Channel& channel : channels_of(settings)) {
      if (channel.topic == Topic::base) participant.advertise(channel);
    }
    while (!is_done(participant)) {
      send_base_command(settings, std::bind_front(&Participant::send, &participant), 0, 0, 0);
      std::this_thread::sleep_for(std::chrono::milliseconds(stop_period_ms));
    }
  } catch (const std::exception& error) {
    std::fprintf(stderr, "watchdog: %s\n", error.what());
  }
}

bool wait_until_readable(int socket, Seconds timeout) {
  pollfd request = {socket, POLLIN, 0};
  return poll(&request, 1, static_cast<int>(timeout * 1000)) > 0;
}

void monitor_parent(int socket, const RosSettings& settings) {
  char byte = 0;
  while (read(socket, &byte, 1) == 1 && byte == heartbeat_byte) {
    if (!wait_until_readable(socket, Watchdog::heartbeat_timeout))
      publish_stops(settings, [&](const Participant&) { return wait_until_readable(socket, 0); });
  }
  if (byte != heartbeat_byte) return;  // Disarmed, or never armed.
  // The duration counts from discovery, since earlier commands are lost. A restarted node sends
  // only zeros for as long.
  Seconds end_time = instant_now().steady + discovery_timeout;
  bool is_matched = false;
  publish_stops(settings, [&](const Participant& participant) {
    const Seconds now = instant_now().steady;
    if (participant.has_subscriber(Topic::base) && !std::exchange(is_matched, true))
      end_time = now + start_up_hold;
    return now > end_time;
  });
}

void send_byte(int socket, char byte) { send(socket, &byte, 1, MSG_DONTWAIT | MSG_NOSIGNAL); }

}  // namespace

Watchdog::Watchdog(const RosSettings& settings) {
  std::array<int, 2> sockets = {};
  if (socketpair(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0, sockets.data()) == 0) child_ = fork();
  if (sockets[0] == sockets[1] || child_ < 0)
    throw std::system_error(errno, std::generic_category(), "cannot start the watchdog process");
  socket_ = sockets[child_ == 0 ? 1 : 0];
  close(sockets[child_ == 0 ? 0 : 1]);
  if (child_ > 0) return;
  // Neither a signal to the node's name nor Ctrl-Z in its terminal may reach the child.
  prctl(PR_SET_NAME, "stop-watchdog");
  setsid();
  disable_dds_log();
  monitor_parent(socket_, settings);
  _exit(0);
}

Watchdog::~Watchdog() {
  close(socket_);
  waitpid(child_, nullptr, 0);
}

void Watchdog::send_heartbeat(Seconds steady_time) {
  if (steady_time - heartbeat_time_ < heartbeat_period) return;
  heartbeat_time_ = steady_time;
  send_byte(socket_, heartbeat_byte);
}

void Watchdog::disarm() const { send_byte(socket_, disarm_byte); }

}  // namespace grouser::bridge
