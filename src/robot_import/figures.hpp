#pragma once

#include <map>

#include "model/robot.hpp"

namespace grouser {

/// The keys of a robot file as they are worked out, and what was assumed on the way.
class Figures {
 public:
  /// `given` are the user's own, which stand whatever is worked out.
  explicit Figures(std::vector<Entry> given) : given_(std::move(given)) {}

  void measure(const std::string& key, double value);
  void state(const std::string& key, const std::string& value);
  /// `why` is listed unless the user gave the key.
  void assume(const std::string& key, double value, const std::string& why);
  void doubt(const std::string& key, const std::string& why);
  void note(const std::string& sentence);
  /// Appends `comment` to the key's comment in the file.
  void annotate(const std::string& key, const std::string& comment) { comments_[key] = comment; }

  /// The user's number for the key, or else `value`.
  [[nodiscard]] double settled(const std::string& key, double value) const;
  [[nodiscard]] const std::vector<std::string>& assumptions() const { return assumptions_; }

  /// The commented file. `robot` has the flippers and the watched joints. Throws InputError at a
  /// figure that is out of range.
  [[nodiscard]] std::string to_file(Robot robot, const std::string& source) const;

 private:
  std::vector<Entry> given_;
  std::map<std::string, std::string> values_;
  std::map<std::string, std::string> comments_;
  std::vector<std::string> assumed_keys_;
  std::vector<std::string> assumptions_;
};

}  // namespace grouser
