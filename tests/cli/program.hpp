#pragma once

#include <fcntl.h>
#include <spawn.h>
#include <sys/wait.h>
#include <unistd.h>

#include <csignal>
#include <sstream>
#include <vector>

#include "base/json.hpp"
#include "support/errors.hpp"
#include "support/scratch.hpp"

namespace grouser {

struct Exit {
  int status;  ///< The exit status, or minus the signal that killed it.
  std::string out;
  std::string err;

  [[nodiscard]] Json json() const { return Json::parse(out); }
};

/// The built program, running in a scratch folder. `words` are split at spaces.
class Program {
 public:
  /// Paths to stand in for standard input and output.
  struct Pipes {
    std::string in;
    std::string out;
  };

  /// `launcher` is a command that starts the program.
  Program(const Scratch& folder, const std::string& words, const std::string& input = "",
          const std::string& launcher = "") {
    start(folder, words, {streams_.write("in", input), streams_ / "out"}, launcher);
  }
  Program(const Scratch& folder, const std::string& words, const Pipes& pipes) {
    start(folder, words, pipes);
  }
  ~Program() {
    if (id_ != 0) stop(SIGKILL);
  }

  /// Waits until standard error shows `text`. False if it has not after two minutes.
  bool wait_for(const std::string& text) const {
    for (int tries = 0; tries < 60'000; ++tries, usleep(2000)) {
      if (streams_.read("err").find(text) != std::string::npos) return true;
    }
    return false;
  }

  Exit wait() {
    int status = 0;
    waitpid(std::exchange(id_, 0), &status, 0);
    return {WIFEXITED(status) ? WEXITSTATUS(status) : -WTERMSIG(status), streams_.read("out"),
            streams_.read("err")};
  }

  Exit stop(int signal) {
    kill(id_, signal);
    return wait();
  }

 private:
  void start(const Scratch& folder, const std::string& words, const Pipes& pipes,
             const std::string& launcher = "") {
    std::vector<std::string> arguments;
    const auto add = [&](const std::string& text) {
      std::istringstream stream(text);
      for (std::string word; stream >> word;) arguments.push_back(word);
    };
    add(launcher);
    arguments.emplace_back(GROUSER_PROGRAM);
    add(words);
    std::vector<char*> pointers(arguments.size() + 1);
    std::ranges::transform(arguments, pointers.begin(),
                           [](std::string& word) { return word.data(); });

    write_file(streams_ / "out", "");
    posix_spawn_file_actions_t actions;
    posix_spawn_file_actions_init(&actions);
    posix_spawn_file_actions_addchdir_np(&actions, (folder / "").c_str());
    posix_spawn_file_actions_addopen(&actions, 0, pipes.in.c_str(), O_RDONLY, 0);
    posix_spawn_file_actions_addopen(&actions, 1, pipes.out.c_str(), O_WRONLY, 0);
    posix_spawn_file_actions_addopen(&actions, 2, streams_.write("err", "").c_str(), O_WRONLY, 0);
    if (posix_spawnp(&id_, pointers[0], &actions, nullptr, pointers.data(), environ) != 0)
      std::abort();
    posix_spawn_file_actions_destroy(&actions);
  }

  Scratch streams_;
  pid_t id_ = 0;
};

inline Exit run(const Scratch& folder, const std::string& words, const std::string& input = "") {
  return Program(folder, words, input).wait();
}

/// The message of a run that must exit 2 and print no result.
inline std::string refusal(const Scratch& folder, const std::string& words) {
  const Exit exit = run(folder, words);
  return exit.status == 2 && exit.out.empty() ? exit.err : "not refused";
}

}  // namespace grouser
