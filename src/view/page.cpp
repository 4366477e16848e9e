#include "view/page.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <cassert>
#include <set>

namespace grouser {
namespace {

std::string_view text_of(std::span<const EmbeddedFile> files, std::string_view name) {
  const auto file = std::ranges::find(files, name, &EmbeddedFile::name);
  assert(file != files.end());
  return file->text;
}

/// Appends a module after those that it imports, less its import statements. So the modules share
/// one scope, and none may rename what it imports.
void bundle(std::string_view name, std::set<std::string_view>& seen, std::string& script) {
  if (!seen.insert(name).second) return;
  std::string_view text = text_of(web_scripts(), name);
  constexpr std::string_view before = "from \"./";
  constexpr std::string_view after = ".js\";";
  for (std::size_t at = text.find(before); at != std::string_view::npos; at = text.find(before)) {
    text.remove_prefix(at + before.size());
    const std::size_t end = text.find(after);
    bundle(text.substr(0, end), seen, script);
    text.remove_prefix(end + after.size());
  }
  script += text;
}

}  // namespace

std::string make_page(std::string_view name, std::string_view json) {
  std::string script;
  std::set<std::string_view> seen;
  bundle(name, seen, script);

  // In JSON a < stands only within strings, and without one nothing can end a script element.
  std::string data;
  data.reserve(json.size());
  for (const char letter : json) letter == '<' ? data += "\\u003c" : data += letter;

  const std::string_view html = text_of(web_pages(), name);
  const std::size_t head_end = html.find("</head>");
  const std::size_t body_end = html.find("</body>");
  return fmt::format(
      "{}<style>\n{}{}{}</style>\n{}<script type=\"application/json\" id=\"data\">{}</script>\n"
      "<script type=\"module\">\n{}</script>\n{}",
      html.substr(0, head_end), scene_style(), text_of(web_styles(), "page"),
      text_of(web_styles(), name), html.substr(head_end, body_end - head_end), data, script,
      html.substr(body_end));
}

std::string_view scene_style() { return text_of(web_styles(), "scene"); }

}  // namespace grouser
