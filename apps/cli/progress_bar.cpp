#include "progress_bar.hpp"

#include <fmt/core.h>
#include <sys/ioctl.h>
#include <unistd.h>

#include <cmath>

namespace grouser {
namespace {

constexpr double redraw_period = 0.1;  // s

int terminal_columns() {
  winsize size = {};
  return ioctl(STDERR_FILENO, TIOCGWINSZ, &size) == 0 && size.ws_col > 0 ? size.ws_col : 80;
}

}  // namespace

ProgressBar::ProgressBar() : terminal_(isatty(STDERR_FILENO) != 0) {}

ProgressBar::~ProgressBar() {
  if (terminal_ && shown_at_ >= 0) std::fputc('\n', stderr);
}

void ProgressBar::show(const Progress& progress) {
  if (!progress.validated && !(terminal_ && progress.seconds >= shown_at_ + redraw_period)) return;
  shown_at_ = progress.seconds;
  const double done = std::min(static_cast<double>(progress.decisions) / progress.total, 1.0);
  const auto left = std::lround((1 - done) * progress.total / progress.speed);
  const std::string figures =
      fmt::format("{:3.0f}%  reached {:5.1f}%  {:.2f} M decisions/s  {}:{:02} left", 100 * done,
                  100 * progress.reached_share, progress.speed / 1e6, left / 60, left % 60);
  if (!terminal_) {
    fmt::print(stderr, "{}\n", figures);
    return;
  }
  // A line that wraps could not be drawn over.
  const int columns = terminal_columns() - 1;
  const int width = std::clamp(columns - static_cast<int>(figures.size()) - 3, 0, 40);
  const std::string filled(static_cast<int>(done * width), '#');
  fmt::print(stderr, "\r{}\x1b[K",
             fmt::format("[{:.<{}}] {}", filled, width, figures).substr(0, columns));
}

}  // namespace grouser
