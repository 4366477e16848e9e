// DDS opens sockets on every interface, and these tests send orders that would move a real robot.
#pragma once

#include <net/if.h>
#include <sched.h>
#include <sys/ioctl.h>
#include <sys/socket.h>
#include <unistd.h>

#include <cstdlib>
#include <fstream>

namespace grouser {

inline constexpr const char* no_isolation = "this user may not make a network namespace";

/// Moves the process, which must have no other thread yet, into a network namespace that has only
/// loopback. False if that cannot be done: then no DDS may be started.
[[nodiscard]] inline bool isolate() {
  for (const char* name :
       {"CYCLONEDDS_URI", "ROS_DOMAIN_ID", "ROS_DISTRO", "ROS_LOCALHOST_ONLY",
        "ROS_AUTOMATIC_DISCOVERY_RANGE", "ROS_STATIC_PEERS", "FASTRTPS_DEFAULT_PROFILES_FILE"}) {
    unsetenv(name);
  }
  const uid_t user = geteuid();
  const gid_t group = getegid();
  if (unshare(CLONE_NEWNET) != 0) {
    // As `unshare -rn` does.
    if (unshare(CLONE_NEWUSER | CLONE_NEWNET) != 0) return false;
    std::ofstream("/proc/self/setgroups") << "deny";
    std::ofstream("/proc/self/uid_map") << "0 " << user << " 1";
    std::ofstream("/proc/self/gid_map") << "0 " << group << " 1";
  }
  ifreq loopback = {};
  loopback.ifr_name[0] = 'l';
  loopback.ifr_name[1] = 'o';
  loopback.ifr_flags = IFF_UP;
  const int handle = socket(AF_INET, SOCK_DGRAM, 0);
  const bool up = ioctl(handle, SIOCSIFFLAGS, &loopback) == 0;
  close(handle);
  return up;
}

}  // namespace grouser
