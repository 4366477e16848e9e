#pragma once

#include <string>
#include <vector>

namespace grouser {

/// Aligns rows of cells: the first `text_columns` to the left, and the rest to the right. An empty
/// row is a blank line. Control characters in a cell are shown as '?', not sent to the terminal.
std::string format_table(std::vector<std::vector<std::string>> rows, std::size_t text_columns);

}  // namespace grouser
