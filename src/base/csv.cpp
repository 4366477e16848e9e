#include "base/csv.hpp"

#include <algorithm>
#include <cctype>

namespace grouser {
namespace {

bool is_line_break(char character) { return character == '\n' || character == '\r'; }

bool is_cell_end(std::string_view text, std::size_t index, char separator) {
  return index == text.size() || text[index] == separator || is_line_break(text[index]);
}

std::size_t skip_padding(std::string_view text, std::size_t index, char separator) {
  while (!is_cell_end(text, index, separator) && (text[index] == ' ' || text[index] == '\t'))
    ++index;
  return index;
}

/// The end of the quoted cell that starts at `start`, or `start` if the cell is not a quoted one.
std::size_t skip_quoted_cell(std::string_view text, std::size_t start, char separator) {
  if (start == text.size() || text[start] != '"') return start;
  std::size_t quote = text.find('"', start + 1);
  while (quote != std::string_view::npos && text.substr(quote).starts_with("\"\""))
    quote = text.find('"', quote + 2);
  if (quote == std::string_view::npos) return start;
  const std::size_t end = skip_padding(text, quote + 1, separator);
  return is_cell_end(text, end, separator) ? end : start;
}

int count_line_breaks(std::string_view text) {
  int count = 0;
  for (std::size_t i = 0; i < text.size(); ++i)
    count += static_cast<int>(is_line_break(text[i]) && !text.substr(i).starts_with("\r\n"));
  return count;
}

std::size_t skip_line_terminator(std::string_view text, std::size_t index) {
  return std::min(text.size(), index + (text.substr(index).starts_with("\r\n") ? 2 : 1));
}

}  // namespace

std::string_view trim_row(std::string_view line) {
  return trim_padding<' ', '\t', ',', ';', '"'>(line);
}

bool is_blank_row(std::string_view line) { return trim_row(line).empty(); }

bool is_comment_row(std::string_view line) {
  line = trim_row(line);
  // "#DIV/0!" is a spreadsheet's error value, not a comment.
  return line.starts_with('#') &&
         (line.size() == 1 || std::isupper(static_cast<unsigned char>(line[1])) == 0);
}

CsvRecord read_csv_line(std::string_view text) {
  const std::size_t end = std::ranges::find_if(text, is_line_break) - text.begin();
  return {.text = text.substr(0, end), .size = skip_line_terminator(text, end)};
}

CsvRecord read_csv_record(std::string_view text, char separator, CsvCells& cells) {
  cells.clear();
  int line_count = 1;
  std::size_t end = 0;
  for (;; ++end) {
    const std::size_t start = skip_padding(text, end, separator);
    end = skip_quoted_cell(text, start, separator);
    line_count += count_line_breaks({text.data() + start, end - start});
    while (!is_cell_end(text, end, separator)) ++end;
    if (separator != ' ' || end > start)
      cells.push_back(trim_padding<' ', '\t', '"'>({text.data() + start, end - start}));
    if (end == text.size() || text[end] != separator) break;
  }
  const std::size_t cell_count = cells.size();
  while (!cells.empty() && cells.back().empty()) cells.pop_back();
  return {text.substr(0, end), skip_line_terminator(text, end), cell_count, line_count};
}

}  // namespace grouser
