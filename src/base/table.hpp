#pragma once

#include <functional>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

namespace grouser {

/// Numbers read from a CSV file.
struct Table {
  std::vector<std::vector<double>> columns;  ///< In the requested order; empty if absent.
  std::vector<int> lines;                    ///< The file's line number of each row.
  std::vector<std::string> headers;          ///< Each column's name as the file spells it.
  std::size_t preamble_size = 0;             ///< Bytes before the header or, if none, the rows.
};

struct TableColumn {
  /// Accepted names, which are compared by `plain_name`. A column with none is not read.
  std::vector<std::string> names;
  /// Accepted if the header has none of `names`, and exactly one of these.
  std::vector<std::string> fallback_names = {};
  /// The column may be absent. An empty cell, `nan`, `inf`, `NA`, `null` or `None` reads as NaN.
  bool is_optional = false;
  /// Converts a cell that is not a number, or returns nothing to reject it.
  std::function<std::optional<double>(std::string_view)> parse_text = {};
};

struct TableFormat {
  std::vector<TableColumn> columns;
  /// For a known format without a header: the name of each of `cells`, if they are one of its rows.
  std::function<std::vector<std::string_view>(std::span<const std::string_view> cells)>
      infer_header = {};
  /// Lines that start with one of these are skipped.
  std::vector<std::string_view> ignored_prefixes = {};
};

/// Reads columns of a CSV file as people and spreadsheets save them: separated by commas,
/// semicolons, tabs or spaces; with decimal commas; with titles above the header, blank rows,
/// # comments and quoted line breaks. Other columns are ignored.
///
/// A file without a header must have exactly the requested columns, in order, and none may be
/// optional. If one is optional, a last row that was truncated while it was written is dropped.
/// The limits are 1,000 lines above the table, 1 MiB a row and ten million rows. Throws InputError,
/// naming the line and the value.
Table read_table(std::string_view text, const std::string& source, const TableFormat& format);

/// `read_table` for columns with the accepted names `column_names`, of which the last
/// `optional_count` are optional.
Table parse_table(std::string_view text, const std::string& source,
                  const std::vector<std::vector<std::string>>& column_names,
                  std::size_t optional_count = 0);

/// As `parse_number`, and also with a decimal comma or a typographic minus sign.
std::optional<double> parse_cell_number(std::string_view cell);

/// The numbers of a text such as "1.5,0" or "1.5 0", if that is all that it has.
std::optional<std::vector<double>> parse_numbers(std::string_view text);

/// Throws InputError for what is not text in UTF-8, as UTF-16 or a workbook is not.
void require_text(std::string_view text, const std::string& source);

/// A column's name as headers are compared: without ASCII's signs, spaces and capitals.
std::string plain_name(std::string_view cell);

}  // namespace grouser
