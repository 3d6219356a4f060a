// Reading and writing files so that a command that fails harms nothing.
//
// A function here that fails throws an Error that names the file, unless it says otherwise.
#pragma once

#include <cerrno>
#include <cstdint>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <utility>

#include "ir/diagnostic.h"

namespace rootwalk::system {

// `-` is standard input.
std::string read_file(const std::string& path);

// For a path that an input names, and not the user. Gives nothing, and never throws or waits,
// unless the path leads to a regular file of modest size.
std::optional<std::string> read_if_modest(const std::string& path);

enum class FileMode : std::uint8_t { Plain, Executable };

// A file appears whole or not at all: it is written under another name, and then renamed. Devices
// and pipes are written directly, and `-` is standard output.
void write_file(const std::string& path, std::string_view bytes, FileMode mode = FileMode::Plain);

void make_folder(const std::string& path);  // And those above it.

void write_file_and_its_folders(const std::string& path, std::string_view bytes);

// Throws if writing `output` would destroy one of the inputs, under whatever name.
void refuse_to_overwrite(const std::string& output, std::span<const std::string> inputs);

// Makes text from the input fit to be part of a file's name: `../a b` becomes `___a_b`.
std::string safe_file_name(std::string_view text);

// A private folder that is removed with all that it holds.
class TemporaryFolder {
 public:
  TemporaryFolder();
  ~TemporaryFolder();
  TemporaryFolder(const TemporaryFolder&) = delete;
  TemporaryFolder& operator=(const TemporaryFolder&) = delete;

  const std::string& path() const { return path_; }
  std::string operator/(std::string_view name) const { return path_ + '/' + std::string(name); }

 private:
  std::string path_;
};

inline std::span<const std::uint8_t> as_bytes(std::string_view text) {
  return {reinterpret_cast<const std::uint8_t*>(text.data()), text.size()};
}

// An open file descriptor that closes itself.
class Descriptor {
 public:
  explicit Descriptor(int number) : number_(number) {}
  Descriptor(Descriptor&& other) noexcept : number_(std::exchange(other.number_, -1)) {}
  ~Descriptor() { close(); }

  int number() const { return number_; }
  explicit operator bool() const { return number_ >= 0; }

  // These two return false, with errno set, if they fail.
  bool close();
  bool write_all(std::string_view bytes) const;

 private:
  int number_;
};

// The Error for a system call that failed: "cannot make a pipe: Too many open files", or with a
// path, "cannot read 'list.ll': No such file or directory".
Error cannot(std::string_view action, int cause = errno);
Error cannot(std::string_view verb, std::string_view path, int cause = errno);

}  // namespace rootwalk::system
