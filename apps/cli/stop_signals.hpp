#pragma once

#include <atomic>
#include <csignal>

namespace grouser {

/// The signal that asked the command to end, or 0. The handler may run on any thread.
inline std::atomic<int> stop_signal = 0;

inline void set_stop_signal(int signal) { stop_signal = signal; }

/// What a second SIGINT or SIGTERM does.
enum class RepeatedSignal { kills, is_handled };

/// SIGINT, SIGTERM and SIGHUP call `handler`, which sets `stop_signal`. A repeated SIGHUP never
/// kills, because a terminal that closes sends one from the shell and one from the kernel.
inline void catch_stop_signals(void (*handler)(int) = set_stop_signal,
                               RepeatedSignal repeated = RepeatedSignal::kills) {
  for (const int signal : {SIGINT, SIGTERM, SIGHUP}) {
    struct sigaction action = {};
    sigaction(signal, nullptr, &action);
    if (signal == SIGHUP && action.sa_handler == SIG_IGN) continue;  // nohup
    action.sa_handler = handler;
    action.sa_flags = SA_RESTART;
    if (repeated == RepeatedSignal::kills && signal != SIGHUP) action.sa_flags |= SA_RESETHAND;
    sigaction(signal, &action, nullptr);
  }
}

}  // namespace grouser
