#include "base/settings.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>
#include <toml++/toml.h>

#include <algorithm>
#include <charconv>
#include <cmath>
#include <map>
#include <numeric>
#include <ranges>
#include <sstream>

#include "base/error.hpp"
#include "base/table.hpp"

namespace grouser {
namespace {

constexpr int max_nesting = 8;
constexpr int max_dots = 5000;
constexpr std::size_t max_key = 500;  // With the names of its sections.

std::size_t edit_distance(std::string_view a, std::string_view b) {
  std::vector<std::size_t> row(b.size() + 1);
  std::iota(row.begin(), row.end(), 0);
  for (const char letter : a) {
    std::size_t diagonal = row[0]++;
    for (std::size_t j = 1; j <= b.size(); ++j) {
      const std::size_t replaced = diagonal + (std::tolower(letter) == b[j - 1] ? 0 : 1);
      diagonal = std::exchange(row[j], std::min({row[j] + 1, row[j - 1] + 1, replaced}));
    }
  }
  return row.back();
}

std::string text_of(const toml::node& node) {
  if (node.is_string()) return node.as_string()->get();
  if (node.is_floating_point()) return fmt::to_string(node.as_floating_point()->get());
  if (node.is_integer()) return fmt::to_string(node.as_integer()->get());
  if (node.is_table()) return "";
  std::ostringstream text;
  node.visit([&](const auto& value) { text << value; });
  return text.str();
}

void flatten(const toml::table& table, const std::string& prefix, const std::string& source,
             std::multimap<unsigned, Entry>& by_line) {
  for (const auto& [name, node] : table) {
    const std::string key = prefix + std::string(name.str());
    const unsigned line = node.source().begin.line;
    if (key.size() > max_key)
      throw InputError("{}:{}: a key is longer than the limit of {} bytes", source, line, max_key);
    if (node.is_table() && !node.as_table()->empty() &&
        std::ranges::count(key, '.') < max_nesting) {
      flatten(*node.as_table(), key + ".", source, by_line);
    } else {
      by_line.emplace(line, Entry{key, text_of(node), fmt::format("{}:{}", source, line)});
    }
  }
}

std::string quoted_text(const std::string& text) {
  std::ostringstream quoted;
  quoted << toml::toml_formatter(toml::value(text), toml::format_flags::none);
  return quoted.str();
}

/// The mistake that people usually make on such a line, which TOML's own words do not name.
std::string_view likely_mistake(std::string_view line) {
  if (line.contains("\u00A0")) return "it has a no-break space; type a plain one";
  if (line.contains("\u201C")) return "text takes straight quotes";
  line = line.substr(0, line.find('#'));
  const std::size_t sign = line.find('=');
  if (sign == std::string_view::npos)
    return line.contains('[') ? "" : "expected key = value; begin a title or a remark with #";
  const std::string_view value =
      line.substr(std::min(line.find_first_not_of("= \t", sign), line.size()));
  if (value.empty() || value.find_first_of("\"'[{") != std::string_view::npos) return "";
  if (value.contains(';')) return "a line has one value and no semicolon";
  if (value.contains(',')) return "a number takes a decimal point, not a comma";
  if (std::isalpha(static_cast<unsigned char>(value[0])) != 0)
    return "text takes quotes, and true and false are in lower case";
  const bool has_unit = std::ranges::any_of(
      value, [](unsigned char letter) { return std::isalpha(letter) && letter != 'e'; });
  return has_unit ? "a number has no unit after it; the key names the unit" : "";
}

[[noreturn]] void reject_syntax(const toml::parse_error& error, const std::string& text,
                                const std::string& source) {
  std::istringstream lines(text);
  std::string line;
  for (unsigned number = 0; number < error.source().begin.line; ++number) std::getline(lines, line);
  const std::string_view mistake = line.empty() ? "" : likely_mistake(line);
  if (mistake.empty())
    throw InputError("{}:{}: {}", source, error.source().begin.line, error.description());
  throw InputError("{}:{}: \"{:.60}\": {}", source, error.source().begin.line, line, mistake);
}

std::string lead(const Entry& entry) { return entry.place.empty() ? "" : entry.place + ": "; }

[[noreturn]] void reject(const Entry& entry, std::string_view expected) {
  throw InputError("{}{} is {:.60}; expected {}", lead(entry), entry.key,
                   entry.value.empty() ? "empty" : entry.value, expected);
}

void store(const Entry& entry, const Field& /*field*/, bool& target) {
  if (entry.value != "true" && entry.value != "false") reject(entry, "true or false");
  target = entry.value == "true";
}

void store(const Entry& entry, const Field& field, std::string& target) {
  if (!field.choices.empty() && !std::ranges::contains(field.choices, entry.value)) {
    reject(entry, fmt::format("one of {}", fmt::join(field.choices, ", ")));
  }
  target = entry.value;
}

template <class Number>
void store(const Entry& entry, const Field& field, Number& target) {
  const std::optional<double> number = parse_number(entry.value);
  const std::string range = field.low == field.high
                                ? fmt::to_string(field.low)
                                : fmt::format("{} to {}", field.low, field.high);
  if (!number) reject(entry, "a number, " + range);
  if (*number < field.low || *number > field.high) reject(entry, range);
  if (std::is_integral_v<Number> && *number != std::floor(*number)) {
    reject(entry, "a whole number, " + range);
  }
  target = static_cast<Number>(*number * field.unit);
}

}  // namespace

std::string Field::text() const {
  if (const auto* const* number = std::get_if<float*>(&target)) {
    double rounded = 0;
    for (int digits = 1; digits <= 17; ++digits) {
      rounded = parse_number(fmt::format("{:.{}g}", **number / unit, digits)).value_or(0);
      if (static_cast<float>(rounded * unit) == **number) break;
    }
    return fmt::to_string(rounded);
  }
  return std::visit([](const auto* value) { return fmt::to_string(*value); }, target);
}

std::vector<Entry> parse_toml(std::string_view text, const std::string& source) {
  std::multimap<unsigned, Entry> by_line;
  require_text(text, source);
  // Each dot of a key is a level by which the library recurses.
  if (std::ranges::count(text, '.') > max_dots)
    throw InputError("{}: has more than the limit of {} dots", source, max_dots);
  std::string lines;
  for (std::size_t i = 0; i < text.size(); ++i) {
    if (text.substr(i, 2) != "\r\n") lines += text[i] == '\r' ? '\n' : text[i];
  }
  try {
    flatten(toml::parse(lines), "", source, by_line);
  } catch (const toml::parse_error& error) {
    reject_syntax(error, lines, source);
  }
  return {std::from_range, by_line | std::views::values | std::views::as_rvalue};
}

void apply(std::span<const Entry> entries, std::span<const Field> fields, std::string_view source) {
  const std::vector<std::string> keys(std::from_range, fields | std::views::transform(&Field::key));

  for (const Entry& entry : entries) {
    const auto field = std::ranges::find(fields, entry.key, &Field::key);
    const auto in_section = [&](const std::string& key) {
      return key.starts_with(entry.key + ".");
    };
    if (field != fields.end()) {
      std::visit([&](auto* target) { store(entry, *field, *target); }, field->target);
    } else if (!entry.value.empty() || std::ranges::none_of(keys, in_section)) {
      throw InputError("{}unknown key {:.60}{}", lead(entry), entry.key,
                       suggestion(entry.key, keys));
    }
  }
  for (const Field& field : fields) {
    if (field.required && !std::ranges::contains(entries, field.key, &Entry::key)) {
      throw InputError("{}: {} is missing ({})", source, field.key, field.help);
    }
  }
}

std::string to_toml(std::span<const Field> fields) {
  std::ostringstream document;
  std::string section;
  for (const Field& field : fields) {
    // Tables go two deep. Any further dot is part of a user's name, such as a joint's.
    const std::size_t first = field.key.find('.') + 1;
    const std::size_t name = std::max(first, field.key.find('.', first) + 1);
    if (field.key.substr(0, name) != section) {
      section = field.key.substr(0, name);
      document << "\n[" << section.substr(0, name - 1) << "]\n";
    }
    const std::string key = field.key.substr(name);
    const bool bare = std::ranges::all_of(
        key, [](unsigned char letter) { return std::isalnum(letter) || letter == '_'; });
    document << (bare ? key : quoted_text(key)) << " = ";
    document << (std::holds_alternative<std::string*>(field.target) ? quoted_text(field.text())
                                                                    : field.text());
    document << "  # " << field.help << "\n";
  }
  return document.str();
}

std::optional<double> parse_number(std::string_view text) {
  if (text.starts_with('+')) text.remove_prefix(1);
  double number = 0;
  const auto [end, error] = std::from_chars(text.data(), text.data() + text.size(), number);
  const bool whole_text = error == std::errc() && end == text.data() + text.size();
  return whole_text && std::isfinite(number) ? std::optional(number) : std::nullopt;
}

std::string suggestion(std::string_view word, std::span<const std::string> names) {
  word = word.substr(0, 100);
  const auto distance = [&](const std::string& name) { return edit_distance(word, name); };
  const auto nearest = std::ranges::min_element(names, {}, distance);
  if (nearest == names.end() || distance(*nearest) > 1 + nearest->size() / 2) return "";
  return fmt::format("; did you mean {}?", *nearest);
}

}  // namespace grouser
