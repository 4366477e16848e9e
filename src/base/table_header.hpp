// Finds the header of a CSV file, for base/table.cpp.
#pragma once

#include "base/table.hpp"

namespace grouser {

inline constexpr std::size_t max_row_bytes = 1 << 20;

struct TableLayout {
  static constexpr std::size_t absent_index = -1;

  char separator = ',';
  std::size_t cell_count = 0;
  std::vector<std::size_t> cell_indices;  ///< Of each requested column.
  std::vector<std::string> headers;       ///< Of each requested column.
  std::size_t preamble_size = 0;          ///< In bytes.
  std::size_t header_size = 0;            ///< In bytes; 0 if the file has no header.
  int first_line = 1;                     ///< The line number after the header.
};

/// The first name of each column that has one, separated by commas.
std::string format_expected_header(const TableFormat& format);

/// Throws InputError if `row` is longer than `max_row_bytes`.
void check_row_size(std::string_view row, const std::string& source, int line_number);

/// Throws InputError if there is no header and no first row, or if the header is ambiguous.
TableLayout find_table_layout(std::string_view text, const std::string& source,
                              const TableFormat& format);

}  // namespace grouser
