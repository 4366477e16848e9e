#include "import/value_reader.hpp"

#include <algorithm>
#include <array>
#include <charconv>

#include "base/error.hpp"
#include "base/settings.hpp"
#include "base/table.hpp"
#include "base/text.hpp"

namespace grouser {
namespace {

constexpr std::size_t max_header_line = 1 << 16;
constexpr double max_count = 4e9;
constexpr std::string_view cut_short = "is cut short: it ends before its last record";

bool is_line_end(char letter) { return letter == '\n' || letter == '\r'; }
/// Control characters count as whitespace.
bool is_space(char letter) { return static_cast<unsigned char>(letter) <= ' '; }

}  // namespace

std::string_view extract_text(std::string_view bytes, const std::string& source) {
  while (bytes.ends_with('\0') || bytes.ends_with('\x1A')) bytes.remove_suffix(1);
  require_text(bytes, source);
  return bytes;
}

bool NumberType::valid() const {
  if (kind == 'F') return size == 4 || size == 8;
  return (kind == 'I' || kind == 'U') && std::has_single_bit(size) && size <= 8;
}

ValueReader::ValueReader(std::string_view bytes, std::string source)
    : rest_(bytes), source_(std::move(source)) {
  rest_ = without_byte_order_mark(rest_);
}

void ValueReader::reject(std::string_view problem) const {
  throw InputError("{}: {}", source_, problem);
}

void ValueReader::reject_line(std::string_view error_message) const {
  throw InputError("{}:{}: {}", source_, line_, error_message);
}

bool ValueReader::skip_whitespace() {
  for (; !rest_.empty() && is_space(rest_[0]); rest_.remove_prefix(1))
    line_ += is_line_end(rest_[0]) && !rest_.starts_with("\r\n") ? 1 : 0;
  return !rest_.empty();
}

void ValueReader::skip_line() { rest_ = {std::ranges::find_if(rest_, is_line_end), rest_.end()}; }

std::string_view ValueReader::read_word() {
  const char* start = rest_.begin();
  while (start != rest_.end() && is_space(*start) && !is_line_end(*start)) ++start;
  const char* end = start;
  while (end != rest_.end() && !is_space(*end)) ++end;
  rest_ = {end, rest_.end()};
  return {start, end};
}

std::vector<std::string> ValueReader::header_line() {
  skip_whitespace();
  const std::string_view window = rest_.substr(0, max_header_line);
  if (std::ranges::none_of(window, is_line_end))
    reject("its header is incomplete, or not that of its kind of file");
  std::vector<std::string> words;
  for (auto word = read_word(); !word.empty(); word = read_word())
    words.push_back(lower_case(std::string(word)));
  // Exactly one line end is consumed, since binary data may follow.
  take(rest_.starts_with("\r\n") ? 2 : 1);
  ++line_;
  return words;
}

std::size_t ValueReader::count(std::string_view word) const {
  const double number = parse_number(word).value_or(-1);
  if (number < 0 || number > max_count)
    reject(fmt::format("its header has \"{:.40}\" in place of a count", word));
  return static_cast<std::size_t>(number);
}

std::string_view ValueReader::take(std::size_t size) {
  if (size > rest_.size()) reject(cut_short);
  const std::string_view taken = rest_.substr(0, size);
  rest_.remove_prefix(size);
  return taken;
}

double ValueReader::next(NumberType type, Encoding encoding) {
  if (encoding == Encoding::text) return next_in_text();
  const std::string_view bytes = take(type.size);
  if (encoding == Encoding::little_endian) return type.value(&bytes[0]);
  const std::string reversed(bytes.rbegin(), bytes.rend());
  return type.value(reversed.data());
}

double ValueReader::convert_number(std::string_view word) const {
  const auto parse = [](std::string_view text) -> std::optional<double> {
    double number = 0;
    if (text.starts_with('+')) text.remove_prefix(1);
    const auto [end, error] = std::from_chars(text.begin(), text.end(), number);
    if (error != std::errc() || end != text.end()) return std::nullopt;
    return number;
  };
  if (const auto number = parse(word)) return *number;
  std::string with_point(word);
  std::ranges::replace(with_point, ',', '.');
  if (const auto number = parse(with_point)) return *number;
  reject_line(fmt::format("\"{:.40}\" is not a number", word));
}

double ValueReader::next_in_text() {
  if (!skip_whitespace()) reject(cut_short);
  // A plain number, which is nearly every word of a large cloud, is scanned only once.
  double number = 0;
  const auto [end, error] = std::from_chars(rest_.begin(), rest_.end(), number);
  if (error != std::errc() || (end != rest_.end() && !is_space(*end)))
    return convert_number(read_word());
  rest_ = {end, rest_.end()};
  return number;
}

void ValueReader::end_line() {
  if (!read_word().empty()) reject_line("the number of values differs from the header's");
}

void ValueReader::expect_end_of_data() {
  if (skip_whitespace() && parse_number(read_word()))
    reject_line("has more records than its header declares");
}

}  // namespace grouser
