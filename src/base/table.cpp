#include "base/table.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <cmath>
#include <ranges>
#include <utility>

#include "base/csv.hpp"
#include "base/error.hpp"
#include "base/settings.hpp"
#include "base/table_header.hpp"

namespace grouser {
namespace {

constexpr std::size_t max_row_count = 10'000'000;

bool is_missing_value(std::string_view cell) {
  constexpr auto words = std::to_array<std::string_view>({"nan", "inf", "na", "null", "none"});
  return cell.empty() || std::ranges::contains(words, plain_name(cell));
}

/// Tracks whether a point or a comma, which is always read as a decimal mark, could instead be a
/// thousands separator in every cell that has it.
struct DecimalMark {
  char symbol;
  bool is_certain = false;
  int first_line = 0;
  std::string_view first_cell = {};

  void add_cell(std::string_view cell, int line_number) {
    if (is_certain || !cell.contains(symbol)) return;
    const std::string_view digits = trim_padding<'+', '-'>(cell);
    const std::size_t index = digits.find(symbol);
    is_certain = index < 1 || index > 3 || digits[0] == '0' || digits.size() != index + 4 ||
                 digits.find_first_of("eE") != std::string_view::npos;
    if (is_present()) return;
    first_line = line_number;
    first_cell = cell;
  }
  [[nodiscard]] bool is_present() const { return first_line != 0; }
  [[nodiscard]] bool is_ambiguous() const { return is_present() && !is_certain; }
};

class RowReader {
 public:
  RowReader(const std::string& source, const TableFormat& format, const TableLayout& layout)
      : source_(source),
        format_(format),
        layout_(layout),
        table_{std::vector<std::vector<double>>(format.columns.size()),
               {},
               layout.headers,
               layout.preamble_size} {}

  Table read_rows(std::string_view text) && {
    const bool may_be_truncated = std::ranges::any_of(format_.columns, &TableColumn::is_optional);
    std::size_t previous_cell_count = 0;
    CsvRecord record;
    for (line_number_ = layout_.first_line; !text.empty(); line_number_ += record.line_count) {
      record = read_csv_record(text.substr(0, max_row_bytes + 2), layout_.separator, cells_);
      check_row_size(record.text, source_, line_number_);
      text.remove_prefix(record.size);
      if (is_skipped(record.text)) continue;
      const bool is_shorter =
          record.cell_count < std::exchange(previous_cell_count, record.cell_count);
      if (may_be_truncated && is_shorter && record.size == record.text.size()) break;
      check_cell_count(record.cell_count);
      add_row();
    }
    if (table_.lines.empty())
      throw InputError("{}: found no rows of {}", source_, format_expected_header(format_));
    check_decimal_marks();
    return std::move(table_);
  }

 private:
  [[nodiscard]] bool is_skipped(std::string_view row) const {
    if (is_blank_row(row)) return true;
    if (is_comment_row(row)) {
      check_comment();
      return true;
    }
    row = trim_row(row);
    return std::ranges::any_of(format_.ignored_prefixes,
                               [&](std::string_view prefix) { return row.starts_with(prefix); });
  }

  /// A label such as "#3" in an ignored first column must not drop its row silently.
  void check_comment() const {
    const auto has_number = [&](std::size_t index) {
      return index == TableLayout::absent_index ||
             (index < cells_.size() && parse_cell_number(cells_[index]));
    };
    if (cells_.size() > layout_.cell_count ||
        !std::ranges::all_of(layout_.cell_indices, has_number))
      return;
    throw InputError(
        "{}:{}: starts with # but has a number in every column, so it may be a comment or a row; "
        "delete the line or the #",
        source_, line_number_);
  }

  void check_cell_count(std::size_t cell_count) const {
    // Spaces cannot show which cell is empty, so the later values may have shifted.
    const bool is_shifted = layout_.separator == ' ' && cell_count < layout_.cell_count;
    if (cells_.size() <= layout_.cell_count && !is_shifted) return;
    throw InputError("{}:{}: {} values; expected {} ({})", source_, line_number_, cells_.size(),
                     layout_.cell_count,
                     layout_.header_size > 0 || format_.infer_header
                         ? "as in the header"
                         : "or add the header " + format_expected_header(format_));
  }

  void add_row() {
    for (std::size_t column = 0; column < format_.columns.size(); ++column) {
      const std::size_t index = layout_.cell_indices[column];
      if (index == TableLayout::absent_index) continue;
      table_.columns[column].push_back(
          parse_cell(index < cells_.size() ? cells_[index] : "", format_.columns[column]));
    }
    table_.lines.push_back(line_number_);
    if (table_.lines.size() > max_row_count) {
      throw InputError("{}: has more than the limit of {} million rows", source_,
                       max_row_count / 1'000'000);
    }
  }

  double parse_cell(std::string_view cell, const TableColumn& column) {
    if (cell.empty() && column.is_optional) return NAN;
    if (const std::optional<double> number = parse_number(cell)) {
      point_.add_cell(cell, line_number_);
      return *number;
    }
    if (const std::optional<double> number = parse_cell_number(cell)) {
      point_.add_cell(cell, line_number_);
      comma_.add_cell(cell, line_number_);
      return *number;
    }
    if (column.is_optional && is_missing_value(cell)) return NAN;
    if (const auto number = column.parse_text ? column.parse_text(cell) : std::nullopt)
      return *number;
    const bool is_unit_row = table_.lines.empty() && cells_.size() > 1 &&
                             std::ranges::none_of(cells_, [](std::string_view other) {
                               return parse_cell_number(other).has_value();
                             });
    throw InputError("{}:{}: {} is \"{:.60}\"; expected a number{}", source_, line_number_,
                     column.names.front(), cell,
                     is_unit_row ? ". If this is a row of units, check them and remove it" : "");
  }

  void check_decimal_marks() const {
    const bool is_comma_ambiguous =
        comma_.is_ambiguous() && (point_.is_present() || layout_.separator == ',');
    if (!is_comma_ambiguous && !(point_.is_ambiguous() && comma_.is_present())) return;
    const DecimalMark& mark = is_comma_ambiguous ? comma_ : point_;
    throw InputError(
        "{}:{}: the '{}' in \"{}\" may be a decimal mark or a thousands separator; save the file "
        "with one decimal mark and no thousands separators",
        source_, mark.first_line, mark.symbol, mark.first_cell);
  }

  const std::string& source_;
  const TableFormat& format_;
  const TableLayout& layout_;
  Table table_;
  CsvCells cells_;
  int line_number_ = 0;
  DecimalMark point_{'.'};
  DecimalMark comma_{','};
};

}  // namespace

std::optional<double> parse_cell_number(std::string_view cell) {
  if (const auto number = parse_number(cell)) return number;
  constexpr std::string_view minus_sign = "\u2212";
  const bool is_negative = cell.starts_with(minus_sign);
  std::string normalized(is_negative ? cell.substr(minus_sign.size() - 1) : cell);
  if (is_negative) normalized[0] = '-';
  std::ranges::replace(normalized, ',', '.');
  return parse_number(normalized);
}

std::optional<std::vector<double>> parse_numbers(std::string_view text) {
  CsvCells cells;
  if (read_csv_record(text, text.contains(',') ? ',' : ' ', cells).text.size() < text.size())
    return std::nullopt;
  std::vector<double> numbers;
  for (const std::string_view cell : cells) {
    const std::optional<double> number = parse_number(cell);
    if (!number) return std::nullopt;
    numbers.push_back(*number);
  }
  return numbers;
}

void require_text(std::string_view text, const std::string& source) {
  if (text.contains('\0'))
    throw InputError("{}: not UTF-8 text; save it as plain text or CSV, in UTF-8", source);
}

std::string plain_name(std::string_view cell) {
  std::string name;
  for (const auto word : std::views::split(cell, std::string_view("\u00A0"))) {
    for (const unsigned char letter : word) {
      if (letter >= 0x80 || std::isalnum(letter) != 0)
        name += static_cast<char>(std::tolower(letter));
    }
  }
  return name;
}

Table read_table(std::string_view text, const std::string& source, const TableFormat& format) {
  require_text(text, source);
  const TableLayout layout = find_table_layout(text, source, format);
  return RowReader(source, format, layout)
      .read_rows(text.substr(layout.preamble_size + layout.header_size));
}

Table parse_table(std::string_view text, const std::string& source,
                  const std::vector<std::vector<std::string>>& column_names,
                  std::size_t optional_count) {
  TableFormat format;
  for (std::size_t i = 0; i < column_names.size(); ++i) {
    format.columns.push_back(
        {.names = column_names[i], .is_optional = i + optional_count >= column_names.size()});
  }
  return read_table(text, source, format);
}

}  // namespace grouser
