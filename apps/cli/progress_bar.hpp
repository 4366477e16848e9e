#pragma once

#include "learn/trainer.hpp"

namespace grouser {

/// Shows training on standard error: a bar on a terminal, and otherwise a line a validation.
class ProgressBar {
 public:
  ProgressBar();
  ~ProgressBar();
  ProgressBar(const ProgressBar&) = delete;
  ProgressBar& operator=(const ProgressBar&) = delete;

  void show(const Progress& progress);

 private:
  bool terminal_;
  double shown_at_ = -1;
};

}  // namespace grouser
