#pragma once

#include <optional>

#include "eval/arena.hpp"

namespace grouser {

struct Spread {
  Metrics mean;
  Metrics deviation;  ///< Of the sample; 0 for a single episode.
};

struct Summary {
  int episodes = 0;
  double simulated_seconds = 0;
  std::optional<Spread> metrics;  ///< Over the episodes that reached the goal, if any did.
  std::array<int, static_cast<int>(Outcome::diverged) + 1> outcomes = {};

  [[nodiscard]] int count(Outcome outcome) const { return outcomes[static_cast<int>(outcome)]; }
  [[nodiscard]] float reached_share() const {
    return static_cast<float>(count(Outcome::reached)) / std::max(episodes, 1);
  }
};

Summary summarise(std::span<const Episode> episodes);

}  // namespace grouser
