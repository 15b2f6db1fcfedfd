#include "visibilities.hpp"

#include <strings.h>

#include <algorithm>
#include <array>
#include <cerrno>
#include <cmath>
#include <cstdlib>
#include <cstring>
#include <fstream>
#include <numbers>
#include <optional>
#include <stdexcept>
#include <string_view>

namespace eht {
namespace {

using Fields = std::vector<std::string>;

// The image does not use the time. It is read because a row without one, such as a total, is no sample.
constexpr std::array column_names{"time(UTC)", "U(lambda)", "V(lambda)", "Iamp(Jy)", "Iphase(d)"};
const std::string header_wanted =
    "a header line that names time(UTC), U(lambda), V(lambda), Iamp(Jy) and Iphase(d)";

/// What is wrong with a line, before its place is added.
struct BadLine : std::runtime_error {
  using std::runtime_error::runtime_error;
};

/// Splits at each separator outside double quotes. Drops the quotes and all white space at a field's ends.
Fields split(std::string_view line, std::string_view separators) {
  Fields fields(1);
  bool quoted = false;
  for (const char letter : line) {
    if (letter == '"') {
      quoted = !quoted;
    } else if (!quoted && separators.find(letter) != std::string_view::npos) {
      fields.emplace_back();
    } else {
      fields.back() += letter;
    }
  }
  for (std::string& field : fields) {
    field.erase(0, field.find_first_not_of(" \t"));
    field.erase(field.find_last_not_of(" \t") + 1);
  }
  return fields;
}

/// The length of a row without the empty fields that spreadsheets pad it with.
size_t filled_length(const Fields& fields) {
  return std::find_if(fields.rbegin(), fields.rend(), [](const auto& field) { return !field.empty(); })
             .base() -
         fields.begin();
}

constexpr std::string_view any_separator = ",;\t|";

struct Header {
  char separator;
  size_t length;
  std::array<size_t, column_names.size()> columns;
};

/// Empty if the line names none of the columns.
std::optional<Header> parse_header(std::string_view line) {
  Fields fields = split(line, any_separator);
  for (std::string& field : fields)
    std::erase_if(field, [](char letter) { return letter == '#' || letter == ' '; });
  Header header{',', filled_length(fields), {}};
  std::string complaint;
  bool any_named = false;
  for (size_t column = 0; column < column_names.size(); ++column) {
    const auto names_it = [&](const std::string& field) {
      return strcasecmp(field.c_str(), column_names[column]) == 0;
    };
    const auto count = std::count_if(fields.begin(), fields.end(), names_it);
    header.columns[column] = std::find_if(fields.begin(), fields.end(), names_it) - fields.begin();
    any_named = any_named || count > 0;
    if (count != 1)
      complaint = (count == 0 ? "no column " : "more than one column ") + std::string(column_names[column]);
  }
  if (!any_named) return std::nullopt;
  if (!complaint.empty()) throw BadLine("the header has " + complaint);
  header.separator = line[line.find_first_of(any_separator)];
  return header;
}

double parse_number(const std::string& text, const std::string& column) {
  if (text.empty()) throw BadLine(column + " is empty");
  char* end = nullptr;
  const double value = std::strtod(text.c_str(), &end);
  if (*end != '\0' || !std::isfinite(value)) {
    throw BadLine(column + " is '" + text +
                  "', not a plain number such as -1234.5 (with a decimal point, and no grouping)");
  }
  return value;
}

Visibility parse_row(std::string_view line, const Header& header) {
  const Fields fields = split(line, {&header.separator, 1});
  if (fields.size() < header.length || filled_length(fields) > header.length) {
    throw BadLine("the row has " + std::to_string(fields.size()) + " fields separated by '" +
                  header.separator + "', and the header has " + std::to_string(header.length));
  }
  std::array<double, column_names.size()> numbers{};
  for (size_t column = 0; column < numbers.size(); ++column) {
    numbers[column] = parse_number(fields[header.columns[column]], column_names[column]);
  }
  const auto [hours, u, v, amplitude, degrees] = numbers;
  if (amplitude < 0) throw BadLine("Iamp(Jy) is negative");
  return {u, v, std::polar(amplitude, degrees * std::numbers::pi / 180)};
}

/// Takes a file's lines one by one: titles and comments, the header, then rows.
struct Parser {
  std::optional<Header> header;
  std::vector<Visibility> visibilities;

  void take(std::string_view line) {
    if (line.find('\0') != std::string_view::npos) {
      throw BadLine("this is UTF-16 or a binary format: save the file as CSV in UTF-8");
    }
    if (line.starts_with("\xEF\xBB\xBF")) line.remove_prefix(3);  // the byte-order mark
    // A later header starts another table, as in files that were joined.
    if (const auto found = parse_header(line)) {
      header = found;
      return;
    }
    const Fields fields = split(line, any_separator);
    const size_t length = filled_length(fields);
    if (length == 0 || fields.front().starts_with('#')) return;
    if (header) {
      visibilities.push_back(parse_row(line, *header));
    } else if (length >= column_names.size()) {  // too long to be passed over as a title
      throw BadLine("expected " + header_wanted);
    }
  }
};

/// Like getline, for lines that end in LF, CR LF or CR.
bool read_line(std::istream& file, std::string& line) {
  line.clear();
  for (char letter = 0; file.get(letter); line += letter) {
    if (letter == '\r' && file.peek() == '\n') file.ignore();
    if (letter == '\r' || letter == '\n') return true;
  }
  return !line.empty();
}

}  // namespace

std::vector<Visibility> read_visibilities(const std::string& path) {
  std::ifstream file(path, std::ios::binary);
  Parser parser;
  std::string line;
  for (int number = 1; read_line(file, line); ++number) {
    try {
      parser.take(line);
    } catch (const BadLine& bad) {
      throw std::runtime_error(path + ":" + std::to_string(number) + ": " + bad.what());
    }
  }
  if (!file.eof()) throw std::runtime_error(path + ": " + std::strerror(errno));
  if (parser.visibilities.empty())
    throw std::runtime_error(path + ": expected " + header_wanted + ", then rows");
  return std::move(parser.visibilities);
}

}  // namespace eht
