// Splits CSV text into records and cells. base/table.hpp turns those into numbers.
#pragma once

#include <string_view>
#include <vector>

namespace grouser {

using CsvCells = std::vector<std::string_view>;

struct CsvRecord {
  std::string_view text;       ///< Without its line terminator.
  std::size_t size = 0;        ///< In bytes, with its LF, CR or CRLF if it has one.
  std::size_t cell_count = 0;  ///< With the trailing empty cells.
  int line_count = 1;          ///< More than 1 if a quoted cell has line breaks.
};

/// `text` without any leading or trailing `Padding`.
template <char... Padding>
std::string_view trim_padding(std::string_view text) {
  const auto is_padding = [](char character) { return ((character == Padding) || ...); };
  while (!text.empty() && is_padding(text.front())) text.remove_prefix(1);
  while (!text.empty() && is_padding(text.back())) text.remove_suffix(1);
  return text;
}

/// `line` without leading or trailing padding, separators and quotes.
std::string_view trim_row(std::string_view line);

/// Whether `line` has only padding and separators.
bool is_blank_row(std::string_view line);

bool is_comment_row(std::string_view line);

/// The first line of `text`, whatever its quotes.
CsvRecord read_csv_line(std::string_view text);

/// The first record of `text`. Fills `cells` with views of its cells, without padding, enclosing
/// quotes and trailing empty cells. If `separator` is a space, a run of spaces is one separator.
///
/// A cell that both starts and ends with a quote may contain separators and line breaks, as in
/// RFC 4180. Any other quote, such as an inch mark, is an ordinary character.
CsvRecord read_csv_record(std::string_view text, char separator, CsvCells& cells);

}  // namespace grouser
