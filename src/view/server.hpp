// The page of `grouser play`, served on loopback. docs/report.md describes it.
#pragma once

#include <functional>

#include "view/playground.hpp"

namespace grouser {

struct ServerSettings {
  int port = 0;  ///< 0 is any that is free.
  /// Drives are saved there as the first free play-N.csv.
  std::string log_folder = ".";
  // In the user's words, to be shown.
  std::string robot = "nubot";
  std::string controller;
  std::string reflex;
};

/// Serves the page until `is_stop_requested` returns true, and then saves the drive if it has
/// unsaved operator input. `notify` gets a message with the page's address, and one with the saved
/// file. It answers only its own page. Throws InputError if the port cannot be bound, or if the
/// drive can be saved neither in `log_folder` nor in the temporary directory.
void serve_playground(Playground& playground, const ServerSettings& settings,
                      const std::function<void(const std::string&)>& notify,
                      const std::function<bool()>& is_stop_requested);

}  // namespace grouser
