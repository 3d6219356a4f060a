// What every test program needs: modules from text, files, golden results and other programs.
#pragma once

#include <filesystem>
#include <string>
#include <string_view>
#include <vector>

#include "ir/module.h"

namespace rootwalk::test {

using Path = std::filesystem::path;

// Parses and verifies text as the file `test.ll`. Throws rootwalk::Error.
ir::Module parse_module(std::string text, Diagnostics* warnings = nullptr);
// Each diagnostic as the command line shows it.
std::string render_all(const Source& source, const Diagnostics& diagnostics);

Path project_path(std::string_view relative);
// The files of one of the project's folders that have an extension such as ".ll", sorted.
std::vector<Path> files_in(std::string_view folder, std::string_view extension);
std::string read_file(const Path& path);
void write_file(const Path& path, std::string_view contents);

// Fails the test unless the file holds `actual`. With ROOTWALK_BLESS=1, rewrites the file instead.
void expect_golden(const Path& golden, const std::string& actual);

// A new folder that is removed with its contents at the end of the scope.
class TemporaryDirectory {
 public:
  TemporaryDirectory();
  TemporaryDirectory(const TemporaryDirectory&) = delete;
  TemporaryDirectory& operator=(const TemporaryDirectory&) = delete;
  ~TemporaryDirectory();

  const Path& path() const { return path_; }
  Path operator/(std::string_view name) const { return path_ / name; }

 private:
  Path path_;
};

struct Outcome {
  int status = 0;  // The exit status, or 128 plus the signal that ended the program.
  std::string out;
  std::string err;
};

// Runs a program, found through PATH, without a shell. Throws if it can't be started.
Outcome run_command(const std::vector<std::string>& command, std::string_view input = {});

}  // namespace rootwalk::test
