#include "dsv/support/text.h"

#include <algorithm>
#include <charconv>

#include "dsv/support/owned.h"

namespace dsv {
namespace {

template <class Number>
std::optional<Number> parse(std::string_view text) {
  if (text.starts_with('+')) text.remove_prefix(1);
  Number value{};
  const char* const end = text.data() + text.size();
  const auto [stop, error] = std::from_chars(text.data(), end, value);
  if (error != std::errc() || stop != end) return std::nullopt;
  return value;
}

}  // namespace

std::string_view trim(std::string_view text, std::string_view blanks) {
  const auto blank = [&](char c) { return std::ranges::find(blanks, c) != blanks.end(); };
  while (!text.empty() && blank(text.front())) text.remove_prefix(1);
  while (!text.empty() && blank(text.back())) text.remove_suffix(1);
  return text;
}

std::vector<std::string_view> split(std::string_view text, char separator) {
  std::vector<std::string_view> parts;
  for (size_t end = text.find(separator); end != std::string_view::npos;
       end = text.find(separator)) {
    parts.push_back(text.substr(0, end));
    text.remove_prefix(end + 1);
  }
  parts.push_back(text);
  return parts;
}

std::string lower_case(std::string_view text) {
  std::string lower(text);
  std::ranges::transform(lower, lower.begin(), g_ascii_tolower);
  return lower;
}

std::string with_home(const std::string& path) {
  return path.starts_with("~/") ? g_get_home_dir() + path.substr(1) : path;
}

std::string one_line(std::string text) {
  std::ranges::replace_if(
      text, [](char c) { return g_ascii_iscntrl(c); }, ' ');
  return text;
}

std::string without_passwords(std::string_view text) {
  std::string safe(text);
  for (size_t at = safe.find("://"); at != std::string::npos; at = safe.find("://", at + 1)) {
    const size_t start = at + 3;
    const std::string_view authority =
        std::string_view(safe).substr(start, safe.find_first_of("/ \t\n", start) - start);
    const size_t colon = authority.find(':');
    const size_t sign = authority.rfind('@');
    if (sign != std::string_view::npos && colon < sign)
      safe.replace(start + colon + 1, sign - colon - 1, "***");
  }
  return safe;
}

std::optional<double> parse_number(std::string_view text) { return parse<double>(text); }
std::optional<int> parse_integer(std::string_view text) { return parse<int>(text); }

bool is_display_name(std::string_view text) {
  return !text.empty() && text.size() <= 100 && valid_utf8(text) == text &&
         std::ranges::none_of(text, [](char c) { return g_ascii_iscntrl(c); });
}

std::string valid_utf8(std::string_view text) {
  if (text.empty()) return {};
  return take_string(g_utf8_make_valid(text.data(), static_cast<gssize>(text.size())));
}

}  // namespace dsv
