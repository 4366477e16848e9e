// A setting is declared once, as a Field. Its parsing, range check, flag, help and saved copy all
// follow from that declaration.
#pragma once

#include <cstdint>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <variant>
#include <vector>

namespace grouser {

struct Field {
  std::string key;  ///< "section.name", with the unit in the name.
  std::variant<float*, int*, std::int64_t*, bool*, std::string*> target;
  std::string help;
  double low = 0;  ///< The range of a number, in the key's unit.
  double high = 0;
  double unit = 1;  ///< The target holds the user's number times this.
  bool required = false;
  std::vector<std::string> choices = {};  ///< For text: what is allowed. Empty allows anything.

  /// The value as the user would write it, in the fewest digits that read back exactly.
  [[nodiscard]] std::string text() const;
};

/// One `key = value` that a user gave.
struct Entry {
  std::string key;
  std::string value;
  std::string place;  ///< "robot.toml:12", to begin an error with. Empty for a flag.
};

/// The keys of a TOML document, in the order of the file. An empty table is an entry with no
/// value. Throws InputError at a syntax error.
std::vector<Entry> parse_toml(std::string_view text, const std::string& source);

/// Stores the entries in their fields. Throws InputError at an unknown key, a value of the wrong
/// kind or out of range, or a required key that `source` lacks.
void apply(std::span<const Entry> entries, std::span<const Field> fields, std::string_view source);

/// A commented TOML document. The fields of a section must be adjacent, and bare keys first.
std::string to_toml(std::span<const Field> fields);

/// The number that all of `text` spells, if it does and is finite.
std::optional<double> parse_number(std::string_view text);

/// "; did you mean X?" for the name closest to `word`, or nothing if none is close.
std::string suggestion(std::string_view word, std::span<const std::string> names);

}  // namespace grouser
