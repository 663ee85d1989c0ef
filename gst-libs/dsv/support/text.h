#pragma once

#include <optional>
#include <string>
#include <string_view>
#include <vector>

namespace dsv {

std::string_view trim(std::string_view text, std::string_view blanks = " \t\r\n");
std::vector<std::string_view> split(std::string_view text, char separator);
std::string lower_case(std::string_view text);
// With the home folder for a leading ~/, which a shell leaves alone within a word.
std::string with_home(const std::string& path);
// With spaces for line breaks and other control characters.
std::string one_line(std::string text);

// With *** for the password of each URI.
std::string without_passwords(std::string_view text);

// These read the whole of `text` or give nothing, whatever the locale.
std::optional<double> parse_number(std::string_view text);
std::optional<int> parse_integer(std::string_view text);

inline constexpr std::string_view kDisplayNameRule = "one line of text, of 1 to 100 bytes";
bool is_display_name(std::string_view text);

// Replaces bytes that are not UTF-8, as file names may have, so that JSON and HTML can hold them.
std::string valid_utf8(std::string_view text);

}  // namespace dsv
