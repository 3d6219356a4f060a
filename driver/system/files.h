// Reading and writing files so that a command that fails harms nothing.
//
// Everything here throws an Error that names the file.
#pragma once

#include <cstdint>
#include <span>
#include <string>
#include <string_view>

namespace rootwalk::driver {

// `-` is standard input.
std::string read_file(const std::string& path);

enum class FileMode : std::uint8_t { Plain, Executable };

// A file appears whole or not at all: it is written under another name, and then renamed. Devices
// and pipes are written directly, and `-` is standard output.
void write_file(const std::string& path, std::string_view bytes, FileMode mode = FileMode::Plain);

void make_folder(const std::string& path);  // And those above it.

void write_file_and_its_folders(const std::string& path, std::string_view bytes);

// Throws if writing `output` would destroy one of the inputs, under whatever name.
void refuse_to_overwrite(const std::string& output, std::span<const std::string> inputs);

// Text from the input as part of a file's name: short, and unable to leave its folder.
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

}  // namespace rootwalk::driver
