// What `grouser drive --ros2` and `grouser check` become: threads, signals and the terminal.
#include <poll.h>
#include <sched.h>
#include <unistd.h>

#include <csignal>
#include <iostream>

#include "bridge/base_command.hpp"
#include "bridge/base_stop_check.hpp"
#include "bridge/dds_environment.hpp"
#include "bridge/inspector.hpp"
#include "bridge/pilot.hpp"
#include "bridge/reporter.hpp"
#include "io/drive_session.hpp"
#include "participant.hpp"
#include "watchdog.hpp"

namespace grouser::bridge {
namespace {

/// The stop is repeated, since a subscriber may be best-effort.
constexpr int parting_stops = 3;
constexpr Seconds parting_patience = 0.5;

RosSettings::Node renamed(RosSettings::Node node, const char* suffix) {
  node.name += suffix;
  return node;
}

/// The node for commands, and the one for scans.
struct Nodes {
  Participant fast;
  std::optional<Participant> slow;
  Seconds start_time = instant_now().steady;

  Nodes(const Board& board, const RosSettings::Node& node, bool (*sends)(Topic)) : fast(node) {
    for (const Channel& channel : board.channels()) {
      const bool is_slow = is_for_mapper(channel.topic) || channel.topic == Topic::profile;
      if (is_slow && !slow) slow.emplace(renamed(node, "_terrain"), Participant::Sockets::own);
      Participant& owner = is_slow && slow ? *slow : fast;
      if (is_input(channel.topic)) owner.subscribe(channel);
      if (!is_input(channel.topic) && sends(channel.topic)) owner.advertise(channel);
    }
  }

  /// Returns the graph, and announces both nodes in its layout once discovery has settled.
  std::vector<Endpoint> update_graph() {
    std::vector<Endpoint> graph = fast.graph();
    if (instant_now().steady - start_time < discovery_time) return graph;
    const GidLayout layout = detect_gid_layout(graph);
    fast.announce(layout);
    if (slow) slow->announce(layout);
    return graph;
  }
};

Send sender(Participant& participant) {
  return [&participant](Topic topic, std::vector<std::byte> bytes) {
    participant.send(topic, std::move(bytes));
  };
}

/// Leaves them pending in every thread that starts later, until they are waited for.
sigset_t block_endings() {
  for (const int signal : {SIGXFSZ, SIGPIPE}) std::signal(signal, SIG_IGN);
  sigset_t endings;
  sigemptyset(&endings);
  for (const int signal : {SIGINT, SIGTERM, SIGHUP, SIGQUIT}) {
    struct sigaction action = {};
    sigaction(signal, nullptr, &action);
    if (signal != SIGHUP || action.sa_handler != SIG_IGN) sigaddset(&endings, signal);  // nohup
  }
  pthread_sigmask(SIG_BLOCK, &endings, nullptr);
  return endings;
}

bool has_come(const sigset_t& endings, Seconds patience) {
  const timespec wait = {0, static_cast<long>(patience * 1e9)};
  return sigtimedwait(&endings, nullptr, &wait) > 0;
}

/// `watchdog` may be null.
void send_final_stops(Participant& node, const Watchdog* watchdog,
                      const std::function<void()>& send_stop) {
  for (int i = 0; i < parting_stops; ++i) {
    send_stop();
    std::this_thread::sleep_for(std::chrono::milliseconds(10));
  }
  if (watchdog != nullptr) watchdog->disarm();
  node.flush(parting_patience);
}

/// The command path watches for the signals itself, so that a stuck terminal cannot delay a stop.
void fly(Board& board, DriveSession& session, Participant& node, const sigset_t& endings,
         Watchdog* watchdog) {
  Pilot pilot(
      board, [&](Seconds now, const Inputs& inputs) { return session.tick(now, inputs); },
      sender(node), instant_now(), start_up_hold,
      std::bind_front(&Participant::is_publishing, &node));
  const auto take = [&](const Arrival& arrival) { pilot.receive(arrival, instant_now()); };
  for (Seconds next = 0; !has_come(endings, 0); next = pilot.run(instant_now())) {
    if (watchdog != nullptr) watchdog->send_heartbeat(instant_now().steady);
    node.receive(next, take);
  }
  send_final_stops(node, watchdog, [&] { pilot.shut_down(instant_now()); });
}

void map(const std::stop_token& stop, Board& board, Participant& node) {
  // A batch thread never takes a core from the command path by waking, even under `chrt`.
  const sched_param ordinary = {};
  sched_setscheduler(0, SCHED_BATCH, &ordinary);
  Mapper mapper(board, sender(node));
  while (!stop.stop_requested()) {
    node.receive(instant_now().steady + Mapper::cut_period / 2,
                 [&](const Arrival& arrival) { mapper.receive(arrival, instant_now()); });
    mapper.run(instant_now());
  }
}

void report(const std::stop_token& stop, Board& board, Nodes& nodes, bool dry_run) {
  Reporter reporter(board, sender(nodes.fast), dry_run, instant_now());
  while (!stop.stop_requested()) {
    for (const std::string& line : reporter.run(instant_now(), nodes.update_graph()))
      notify_on_stderr(line);
    std::this_thread::sleep_for(std::chrono::duration<Seconds>(Reporter::period));
  }
}

int drive(Board& board, const DriveSettings& settings, bool dry_run) {
  const sigset_t endings = block_endings();
  const auto watchdog = dry_run ? nullptr : std::make_unique<Watchdog>(board.settings());
  DriveSession session(board.robot(), settings);
  // A dry run has no publisher that could move anything.
  Nodes nodes(
      board, board.settings().node,
      dry_run ? +[](Topic topic) { return !is_order(topic); } : +[](Topic) { return true; });
  if (nodes.slow && !nodes.slow->has_own_sockets()) {
    notify_on_stderr(
        "warning: scans share the commands' sockets, and may delay them. In CYCLONEDDS_URI, use "
        "<Domain id=\"any\">, and no fixed ParticipantIndex");
  }
  {
    const std::jthread reporter(report, std::ref(board), std::ref(nodes), dry_run);
    std::jthread mapper;
    if (nodes.slow) mapper = std::jthread(map, std::ref(board), std::ref(*nodes.slow));
    fly(board, session, nodes.fast, endings, watchdog.get());
  }
  notify_on_stderr(dry_run ? "Ended." : "Sent a stop.");
  return 0;
}

int check(Board& board) {
  Nodes nodes(board, renamed(board.settings().node, "_check"), [](Topic) { return false; });
  Inspector inspector(
      board, [](const std::string& line) { std::cout << line << '\n'
                                                     << std::flush; },
      instant_now());
  const auto take = [&](const Arrival& arrival) { inspector.receive(arrival, instant_now()); };
  std::string line;
  while (true) {
    nodes.fast.receive(instant_now().steady + 0.005, take);
    if (nodes.slow) nodes.slow->receive(0, take);
    inspector.run(instant_now(), nodes.update_graph());
    if (const std::optional<bool> verdict = inspector.verdict()) return *verdict ? 0 : 1;
    for (pollfd keys = {STDIN_FILENO, POLLIN, 0}; poll(&keys, 1, 0) > 0;) {
      char letter = 0;
      const bool ended = read(STDIN_FILENO, &letter, 1) != 1;
      // A key that is pressed before its question does not answer it.
      if (!inspector.is_asking()) break;
      if (ended) throw InputError("standard input ended, and the check needs answers");
      if (letter == '\n') inspector.answer(std::exchange(line, ""), instant_now());
      if (letter != '\n' && line.size() < 100) line += letter;
    }
  }
}

int run_stop_test(Board& board) {
  const RosSettings& settings = board.settings();
  std::cout << fmt::format(
                   "This runs the tracks at {:.2f} m/s for up to 12 s. Put the robot on blocks, "
                   "stop every other publisher of {}, and keep the emergency stop within reach.\n"
                   "Type yes when the tracks are clear of the ground.\n",
                   board.robot().tracks.max_speed, settings.base.command)
            << std::flush;
  if (std::string answer; !(std::cin >> answer) || answer != "yes")
    throw InputError("the stop test was not confirmed with yes; nothing was commanded");

  const sigset_t endings = block_endings();
  Watchdog watchdog(settings);
  Participant node(settings.node);
  for (const Channel& channel : board.channels()) {
    if (BaseStopCheck::is_subscribed(channel.topic)) node.subscribe(channel);
    if (channel.topic == Topic::base) node.advertise(channel);
  }
  BaseStopCheck test(board, sender(node), instant_now());
  std::optional<Findings> findings;
  for (; !findings && !has_come(endings, 0); findings = test.run(instant_now(), node.graph())) {
    watchdog.send_heartbeat(instant_now().steady);
    for (const Seconds next = instant_now().steady + BaseStopCheck::command_period;
         instant_now().steady < next;) {
      node.receive(next, [&](const Arrival& arrival) { test.receive(arrival, instant_now()); });
    }
  }
  send_final_stops(node, &watchdog, [&] { send_base_command(settings, sender(node), 0, 0, 0); });
  const Findings results = findings.value_or(Findings{{Finding::Level::fault, "interrupted"}});
  const bool has_failed = std::ranges::contains(results, Finding::Level::fault, &Finding::level);
  fmt::print("{}\n\nVerdict: {}.\n{}", format_findings(results),
             has_failed ? "do not drive" : "the base stops in time", format_changes(results));
  return has_failed ? 1 : 0;
}

/// The words are a task, and `key=value` for each flag that `grouser` was given.
int run(std::span<char*> words) {
  const std::string task = words.empty() ? "" : words.front();
  if (task != "drive" && task != "check")
    throw InputError("run `grouser drive --ros2` or `grouser check`, which start this program");
  std::vector<Entry> entries;
  for (const std::string_view word : words.subspan(1)) {
    const std::size_t equals = word.find('=');
    entries.push_back(
        {std::string(word.substr(0, equals)), std::string(word.substr(equals + 1)), ""});
  }
  DriveSettings settings;
  std::string path;
  bool dry_run = false;
  bool stop_test = false;
  std::vector<Field> fields = settings.fields();
  fields.insert(fields.end(), {{"controller", &settings.controller, ""},
                               {"ros2", &path, "the settings file", 0, 0, 1, true},
                               {"dry_run", &dry_run, ""},
                               {"stop_test", &stop_test, ""}});
  apply(entries, fields, task);
  const Robot robot = load_robot(settings.robot);
  RosSettings ros_settings = load_ros_settings(path, robot);
  ros_settings.watches_joints |= stop_test;  // The tracks' joints, even if there are no flippers.
  Board board(robot, std::move(ros_settings));
  for (const std::string& warning :
       read_dds_environment(board.settings().node.distribution).warnings)
    notify_on_stderr("warning: " + warning);
  if (task == "check") return stop_test ? run_stop_test(board) : check(board);
  if (const auto guesses = guesses_in(board.settings()); !guesses.empty())
    throw InputError("{}: {}", path, guesses.front());
  return drive(board, settings, dry_run);
}

}  // namespace
}  // namespace grouser::bridge

int main(int count, char** arguments) {
  try {
    return grouser::bridge::run(std::span(arguments, count).subspan(1));
  } catch (const std::exception& error) {
    std::fprintf(stderr, "error: %s\n", error.what());
    return dynamic_cast<const grouser::InputError*>(&error) != nullptr ? 2 : 1;
  }
}
