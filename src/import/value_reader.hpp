// The words and numbers of a mesh or point cloud file, in text or binary.
#pragma once

#include <algorithm>
#include <bit>
#include <cstdint>
#include <cstring>
#include <string>
#include <string_view>
#include <vector>

namespace grouser {

/// The type of a stored number.
struct NumberType {
  char kind;  ///< 'F' for floating point, 'I' for signed and 'U' for unsigned.
  std::size_t size;

  [[nodiscard]] bool valid() const;
  /// Of the little-endian number at `bytes`.
  [[nodiscard]] double value(const char* bytes) const {
    std::uint64_t bits = 0;
    if (size == 4) {
      std::memcpy(&bits, bytes, 4);  // The usual size, as one load.
    } else {
      std::memcpy(&bits, bytes, std::min(size, sizeof bits));
    }
    if (kind == 'F')
      return size == 8 ? std::bit_cast<double>(bits) : std::bit_cast<float, std::uint32_t>(bits);
    const std::size_t spare = 64 - 8 * size;
    return kind == 'U' ? static_cast<double>(bits)
                       : static_cast<double>(static_cast<std::int64_t>(bits << spare) >> spare);
  }
};

/// Case-insensitive. `keyword` consists of lower-case ASCII letters.
inline bool is_keyword(std::string_view word, std::string_view keyword) {
  return std::ranges::equal(word, keyword, {}, [](char letter) { return letter | 0x20; });
}

/// `bytes` without trailing padding. Throws InputError if the rest is not UTF-8 text.
std::string_view extract_text(std::string_view bytes, const std::string& source);

/// Lines end in LF, CR LF or CR. A call throws InputError if the data ends early or is malformed.
class ValueReader {
 public:
  enum class Encoding { text, little_endian, big_endian };

  ValueReader(std::string_view bytes, std::string source);

  /// The words of the next line that has any, in lower case.
  std::vector<std::string> header_line();
  /// A word of the header, as a number of things.
  [[nodiscard]] std::size_t count(std::string_view word) const;

  double next(NumberType type, Encoding encoding);
  /// Passes over the rest of a line of text, which must be blank.
  void end_line();
  /// Rejects a number after the last record of text, since the header's count is then too low.
  void expect_end_of_data();
  std::string_view take(std::size_t size);
  [[nodiscard]] std::size_t left() const { return rest_.size(); }

  /// Skips spaces and line ends. Returns false at the end of the data.
  bool skip_whitespace();
  /// Skips to the end of the current line.
  void skip_line();
  /// The next word of the current line, or an empty one at its end.
  std::string_view read_word();
  /// The decimal separator is a point or a comma.
  [[nodiscard]] double convert_number(std::string_view word) const;

  [[noreturn]] void reject(std::string_view problem) const;
  /// As `reject`, with the current line number.
  [[noreturn]] void reject_line(std::string_view error_message) const;

 private:
  double next_in_text();

  std::string_view rest_;
  std::string source_;
  std::size_t line_ = 1;
};

}  // namespace grouser
