#include "import/outputs.hpp"

#include <fmt/ranges.h>

#include <algorithm>

#include "base/error.hpp"
#include "base/files.hpp"

namespace grouser {

namespace fs = std::filesystem;

std::vector<Field> Destination::fields() {
  return {{.key = "out", .target = &out, .help = "the file to write", .required = true},
          {"picture", &picture, "an SVG picture of the result; by default beside it"},
          {"overwrite", &overwrite, "replace files that are there"}};
}

std::string Destination::beside(const std::string& given, const std::string& ending) const {
  return given.empty() ? fs::path(out).replace_extension().string() + ending : given;
}

void Destination::write(const std::vector<File>& files, const fs::path& input,
                        std::vector<std::string> other_inputs) const {
  other_inputs.push_back(input);
  std::error_code ignored;
  std::vector<fs::path> taken;
  std::vector<std::string> replaced;
  for (const auto& [path, contents] : files) {
    check_free(path, true, other_inputs);
    const fs::path whole = fs::weakly_canonical(fs::absolute(path, ignored), ignored);
    if (std::ranges::contains(taken, whole))
      throw InputError("{} would be replaced by another file of this import; choose another name",
                       path.string());
    taken.push_back(whole);
    const std::size_t size = is_present(path) ? fs::file_size(path) : 0;
    if (size > 0 && (size != contents.size() || read_file(path, size) != contents))
      replaced.push_back(path.string());
  }
  if (!overwrite && !replaced.empty()) {
    throw InputError("this would replace {}, with any edits of yours; add --overwrite to do so",
                     fmt::join(replaced, " and "));
  }
  for (const auto& [path, contents] : files) write_file(path, contents);
}

std::string one_line(std::string_view text) {
  std::string line(text);
  std::ranges::replace_if(
      line, [](unsigned char letter) { return std::iscntrl(letter) != 0; }, ' ');
  return line;
}

std::vector<std::string> wrapped(std::string_view text, std::size_t width) {
  std::vector<std::string> lines;
  while (!text.empty()) {
    std::size_t end = text.size() <= width ? text.size() : text.rfind(' ', width);
    if (end == std::string_view::npos) end = std::min(text.find(' '), text.size());
    lines.emplace_back(text.substr(0, end));
    text.remove_prefix(std::min(end + 1, text.size()));
  }
  return lines;
}

std::string listed(std::string_view title, const std::vector<std::string>& notes,
                   std::string_view margin) {
  if (notes.empty()) return "";
  std::string text = fmt::format("{}{}\n", margin, title);
  for (const std::string& note : notes) {
    char bullet = '-';
    for (const std::string& line : wrapped(one_line(note), 96 - margin.size()))
      text += fmt::format("{}{} {}\n", margin, std::exchange(bullet, ' '), line);
  }
  return text;
}

}  // namespace grouser
