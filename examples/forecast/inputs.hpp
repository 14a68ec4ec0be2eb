#pragma once

#include <cstdio>
#include <iostream>
#include <sigrep/io/csv.hpp>
#include <string>
#include <vector>

namespace forecast {

/// A CSV file with the `expected` columns, or standard input for "-".
inline sigrep::io::Csv open_csv(const std::string& file, const std::vector<std::string>& expected,
                                const std::string& encoding) {
  const std::string name = file == "-" ? "standard input" : file;
  return {file == "-" ? sigrep::io::read_stream(stdin, name) : sigrep::io::read_file(file), name,
          expected, encoding};
}

inline void print_note(const std::string& note) { std::cerr << "note: " << note << '\n'; }

}  // namespace forecast
