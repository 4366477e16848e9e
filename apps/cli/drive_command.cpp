#include <fcntl.h>
#include <unistd.h>

#include <iostream>

#include "base/files.hpp"
#include "commands.hpp"
#include "io/drive_session.hpp"
#include "io/record.hpp"
#include "ros2_program.hpp"
#include "stop_signals.hpp"

namespace grouser {
namespace {

constexpr std::size_t max_line = mebibyte;

struct InputLine {
  std::string_view text;  ///< Empty if the line is longer than `max_line`.
  bool is_oversized = false;
  bool may_request_stop = false;  ///< Anywhere in an oversized line.
};

/// The next line of standard input, or nothing at its end. `buffer` holds `max_line` + 1 bytes.
std::optional<InputLine> read_line(std::string& buffer) {
  constexpr std::size_t overlap = 16;  // Bytes; a key may lie across two pieces of a line.
  InputLine line;
  for (std::size_t offset = 0;; offset = overlap) {
    std::cin.getline(buffer.data() + offset, static_cast<std::streamsize>(buffer.size() - offset));
    const auto count = static_cast<std::size_t>(std::cin.gcount());
    if (count == 0 && offset == 0) return std::nullopt;
    const std::string_view piece(buffer.data(), offset + count - (std::cin.good() ? 1 : 0));
    const bool is_last_piece = !std::cin.fail() || count == 0;
    if (is_last_piece && offset == 0) return InputLine{piece};
    line.is_oversized = true;
    line.may_request_stop = line.may_request_stop || may_request_stop(piece);
    if (is_last_piece) return line;
    std::cin.clear();
    std::ranges::copy(piece.substr(piece.size() - overlap), buffer.begin());
  }
}

/// Ends a wait on either stream, so that the drive ends in order and its record is whole.
void hang_up(int signal) {
  stop_signal = signal;
  const int nothing = open("/dev/null", O_RDWR);
  for (const int stream : {STDIN_FILENO, STDOUT_FILENO}) dup2(nothing, stream);
}

int serve(DriveSession& session) {
  catch_stop_signals(hang_up);
  std::ios::sync_with_stdio(false);
  std::string buffer(max_line + 1, '\0');
  Tick tick;
  while (const std::optional<InputLine> line = read_line(buffer)) {
    if (stop_signal != 0) break;
    std::string error = parse_tick(line->text, session.robot(), tick);
    if (line->is_oversized) error = "the line is longer than 1 MiB";
    if (line->may_request_stop) tick.inputs.stop = true;
    const Decision decision = session.tick(tick.time, tick.inputs);
    if (error.empty()) error = session.get_error();
    std::cout << answer_of(tick.time, decision, error) << std::flush;
    if (!std::cout) throw std::runtime_error("standard output was closed");
  }
  return stop_signal == 0 ? 0 : 128 + stop_signal;
}

int replay(DriveSession& session, std::span<const std::string> paths) {
  std::int64_t ticks = 0;
  std::int64_t differences = 0;
  for (const std::string& path : paths) {
    read_record(read_file(path, max_record_bytes), path,
                [&](const Tick& tick, const Command& command, std::string_view reason) {
                  const Decision decision = session.tick(tick.time, tick.inputs);
                  fmt::print("{}",
                             answer_of(tick.time, decision, std::string(session.get_error())));
                  ++ticks;
                  if ((decision.command != command || word_of(decision.reason) != reason) &&
                      differences++ == 0) {
                    fmt::print(stderr, "The first difference is at t = {}.\n", tick.time);
                  }
                });
  }
  fmt::print(stderr, "{} of {} commands differ from the record.\n", differences, ticks);
  return differences == 0 ? 0 : 1;
}

class DriveCommand final : public CliCommand {
 public:
  void declare(Flags& flags) override {
    flags.add_list("controller", controllers_,
                   "as for eval, or manual; by default the robot's own policy", false);
    flags.add_list("--replay", replays_,
                   "run a record through the runtime; repeat it for further parts", false);
    flags.add(fields());
  }

  int run(const Flags& flags) override {
    std::vector<Entry> given = flags.given(fields());
    apply(given, fields(), "");
    if (std::ranges::count(std::array{stdio_, !ros2_.empty(), !replays_.empty()}, true) != 1)
      throw InputError("give one of --stdio, --ros2 and --replay");
    if (dry_run_ && ros2_.empty()) throw InputError("--dry-run needs --ros2");
    if (controllers_.size() > 1) throw InputError("only one controller can drive");
    if (!controllers_.empty()) settings_.controller = controllers_.front();
    if (!ros2_.empty()) {
      given.push_back({"controller", settings_.controller, ""});
      become_ros2_program("drive", given);
    }
    if (stdio_) {
      // A file that hits its size limit, or a bridge that hangs up, must not kill the record.
      for (const int signal : {SIGXFSZ, SIGPIPE}) std::signal(signal, SIG_IGN);
    } else {
      settings_.record = "none";
    }
    DriveSession session(settings_);
    return stdio_ ? serve(session) : replay(session, replays_);
  }

 private:
  std::vector<Field> fields() {
    std::vector<Field> fields = settings_.fields();
    fields.insert(fields.end(),
                  {{"stdio", &stdio_, "answer JSON lines on standard input"},
                   ros2_flag(ros2_),
                   {"dry_run", &dry_run_, "with --ros2: compute and record, and command nothing"}});
    return fields;
  }

  DriveSettings settings_;
  std::vector<std::string> controllers_;
  std::vector<std::string> replays_;
  std::string ros2_;
  bool stdio_ = false;
  bool dry_run_ = false;
};

}  // namespace

std::unique_ptr<CliCommand> make_drive_command() { return std::make_unique<DriveCommand>(); }

}  // namespace grouser
