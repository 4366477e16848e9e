#include "base/table_header.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <numeric>
#include <ranges>

#include "base/csv.hpp"
#include "base/error.hpp"
#include "base/text.hpp"

namespace grouser {
namespace {

constexpr int max_preamble_lines = 1000;

bool is_numeric_cell(std::string_view cell) { return parse_cell_number(cell).has_value(); }

bool has_optional_column(const TableFormat& format) {
  return std::ranges::any_of(format.columns, &TableColumn::is_optional);
}

/// The layout, if `cells` name every required column and two columns in all. `duplicate_name` is
/// set if two cells name one column.
std::optional<TableLayout> match_header(const CsvCells& cells, const TableFormat& format,
                                        std::string& duplicate_name) {
  const std::vector<std::string> names(std::from_range, cells | std::views::transform(plain_name));
  const auto find_matches = [&](const std::vector<std::string>& spellings) {
    const std::vector<std::string> accepted(std::from_range,
                                            spellings | std::views::transform(plain_name));
    std::vector<std::size_t> indices;
    for (std::size_t i = 0; i < names.size(); ++i) {
      if (!names[i].empty() && std::ranges::contains(accepted, names[i])) indices.push_back(i);
    }
    return indices;
  };
  TableLayout layout;
  layout.cell_count = cells.size();
  int match_count = 0;
  for (const TableColumn& column : format.columns) {
    std::vector<std::size_t> indices = find_matches(column.names);
    if (indices.size() > 1) duplicate_name = column.names.front();
    if (indices.empty()) {
      indices = find_matches(column.fallback_names);
      if (indices.size() > 1) indices.clear();
    }
    if (indices.empty() && !column.is_optional) return std::nullopt;
    match_count += static_cast<int>(!indices.empty());
    layout.cell_indices.push_back(indices.empty() ? TableLayout::absent_index : indices[0]);
    layout.headers.emplace_back(indices.empty() ? "" : cells[indices[0]]);
  }
  return match_count >= 2 || !has_optional_column(format) ? std::optional(layout) : std::nullopt;
}

/// With spaces as separators, a title such as "x and z" names columns too. A header has either no
/// other words or, in a file that must have a header, a row of as many cells below it.
bool is_space_separated_header(const TableLayout& layout, std::string_view text_below,
                               const TableFormat& format) {
  const std::size_t match_count =
      layout.cell_indices.size() -
      std::ranges::count(layout.cell_indices, TableLayout::absent_index);
  if (match_count == layout.cell_count) return true;
  CsvCells cells;
  read_csv_record(trim_padding<' ', '\t', '\r', '\n'>(text_below), ' ', cells);
  return has_optional_column(format) && cells.size() == layout.cell_count &&
         std::ranges::count_if(cells, is_numeric_cell) >= 2;
}

/// The layout, if `text` starts with the header or, in a file without one, with the first row.
std::optional<TableLayout> match_layout(std::string_view text, const std::string& location,
                                        const TableFormat& format) {
  CsvCells cells;
  for (const char separator : {';', '\t', ',', ' '}) {
    const CsvRecord record = read_csv_record(text, separator, cells);
    std::string duplicate_name;
    std::optional<TableLayout> layout = match_header(cells, format, duplicate_name);
    if (layout && separator == ' ' &&
        !is_space_separated_header(*layout, text.substr(record.size), format))
      layout.reset();
    if (layout) {
      if (!duplicate_name.empty())
        throw InputError("{}: more than one column is named {}", location, duplicate_name);
      layout->header_size = record.size;
      layout->first_line += record.line_count;
    } else if (format.infer_header) {
      layout = match_header(format.infer_header(cells), format, duplicate_name);
    } else if (!has_optional_column(format) && cells.size() >= 2 &&
               std::ranges::all_of(cells, is_numeric_cell)) {
      layout.emplace().cell_count = format.columns.size();
      layout->headers.resize(layout->cell_count);
      layout->cell_indices.resize(layout->cell_count);
      std::ranges::iota(layout->cell_indices, 0);
    }
    if (!layout) continue;
    layout->separator = separator;
    return layout;
  }
  return std::nullopt;
}

/// Whether a comment is a header, as NumPy writes one: it begins with a column's name, or is just
/// one word for each column.
bool is_header_like(std::string_view comment, const TableFormat& format) {
  const auto* const end = std::ranges::find_if_not(
      comment, [](unsigned char letter) { return std::isalpha(letter) != 0; });
  const std::string first_word = plain_name({comment.begin(), end});
  const auto separator_count = std::ranges::count_if(
      comment, [](char letter) { return letter == ',' || letter == ';' || letter == '\t'; });
  const auto is_named = [&](const TableColumn& column) {
    return !column.names.empty() && plain_name(column.names.front()) == first_word;
  };
  return std::ranges::any_of(format.columns, is_named) ||
         (!first_word.empty() && !comment.contains(' ') &&
          separator_count + 1 == std::ssize(format.columns));
}

[[noreturn]] void reject_missing_table(const std::string& source, const TableFormat& format,
                                       bool is_at_end) {
  const std::string range =
      is_at_end ? "" : fmt::format(" in the first {} lines", max_preamble_lines);
  if (!has_optional_column(format))
    throw InputError("{}: found{} no rows of {}", source, range, format_expected_header(format));
  std::vector<std::string_view> required;
  std::vector<std::string_view> optional;
  for (const TableColumn& column : format.columns) {
    if (!column.names.empty())
      (column.is_optional ? optional : required).push_back(column.names[0]);
  }
  throw InputError("{}: found{} no header with {}{} of {}", source, range,
                   fmt::join(required, ", "), required.empty() ? "two" : " and any",
                   fmt::join(optional, ", "));
}

}  // namespace

std::string format_expected_header(const TableFormat& format) {
  std::vector<std::string_view> names;
  for (const TableColumn& column : format.columns) {
    if (!column.names.empty()) names.push_back(column.names.front());
  }
  return fmt::to_string(fmt::join(names, ","));
}

void check_row_size(std::string_view row, const std::string& source, int line_number) {
  if (row.size() > max_row_bytes)
    throw InputError("{}:{}: longer than the limit of 1 MiB", source, line_number);
}

TableLayout find_table_layout(std::string_view text, const std::string& source,
                              const TableFormat& format) {
  std::string_view rest = without_byte_order_mark(text);
  std::string skipped_line;
  for (int line_number = 1; !rest.empty() && line_number <= max_preamble_lines + 1; ++line_number) {
    const std::string_view window = rest.substr(0, max_row_bytes + 2);
    const CsvRecord line = read_csv_line(window);
    check_row_size(line.text, source, line_number);
    const std::size_t offset = text.size() - rest.size();
    rest.remove_prefix(line.size);
    if (is_blank_row(line.text)) continue;

    const std::string location = fmt::format("{}:{}", source, line_number);
    const bool is_comment = is_comment_row(line.text);
    const std::size_t marker_size = is_comment ? line.text.find_first_not_of(" #") : 0;
    if (marker_size == std::string_view::npos) continue;
    std::optional<TableLayout> layout = match_layout(window.substr(marker_size), location, format);
    if (!layout || (is_comment && layout->header_size == 0)) {
      if (!is_comment || is_header_like(trim_padding<' ', '#'>(line.text), format))
        skipped_line = fmt::format("{}: \"{:.60}\"", location, line.text);
      continue;
    }
    // Text above bare numbers may be a header with other columns or units, or a bad row.
    if (layout->header_size == 0 && !format.infer_header && !skipped_line.empty())
      throw InputError("{} is not the header {}", skipped_line, format_expected_header(format));
    layout->preamble_size = offset + marker_size;
    layout->first_line += line_number - 1;
    return *layout;
  }
  reject_missing_table(source, format, rest.empty());
}

}  // namespace grouser
