#include "io/text_table.hpp"

#include <algorithm>

namespace grouser {
namespace {

std::size_t letters_in(const std::string& utf8) {
  return std::ranges::count_if(utf8, [](unsigned char byte) { return (byte & 0xc0) != 0x80; });
}

}  // namespace

std::string format_table(std::vector<std::vector<std::string>> rows, std::size_t text_columns) {
  std::vector<std::size_t> widths;
  for (std::vector<std::string>& row : rows) {
    widths.resize(std::max(widths.size(), row.size()));
    for (std::size_t column = 0; column < row.size(); ++column) {
      std::ranges::replace_if(
          row[column], [](unsigned char byte) { return std::iscntrl(byte); }, '?');
      widths[column] = std::max(widths[column], letters_in(row[column]));
    }
  }
  std::string text;
  for (const std::vector<std::string>& row : rows) {
    std::string line;
    for (std::size_t column = 0; column < row.size(); ++column) {
      const std::string padding(widths[column] - letters_in(row[column]), ' ');
      line += (column < text_columns ? row[column] + padding : padding + row[column]) + "  ";
    }
    text += line.substr(0, line.find_last_not_of(' ') + 1) + "\n";
  }
  return text;
}

}  // namespace grouser
