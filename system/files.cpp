#include "system/files.h"

#include <fcntl.h>
#include <fmt/core.h>
#include <sys/stat.h>
#include <unistd.h>

#include <algorithm>
#include <cctype>
#include <cstdio>
#include <cstdlib>
#include <cstring>
#include <filesystem>

#include "ir/input.h"

namespace rootwalk::system {
namespace {

void write_in_place(Descriptor file, const std::string& path, std::string_view bytes) {
  if (!file || !file.write_all(bytes) || !file.close()) throw cannot("write", path);
}

void write_and_rename(const std::string& path, std::string_view bytes, FileMode mode) {
  // Through a symbolic link, it is the file at the far end that is replaced.
  std::error_code error;
  std::filesystem::path target = path;
  if (is_symlink(target, error)) target = weakly_canonical(target, error);
  const auto temporary = target.parent_path() / fmt::format(".rootwalk-{}.tmp", getpid());

  Descriptor file(open(temporary.c_str(), O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC,
                       mode == FileMode::Executable ? 0777 : 0666));
  if (!file) throw cannot("write", path);
  if (file.write_all(bytes) && file.close() && rename(temporary.c_str(), target.c_str()) == 0) {
    return;
  }
  const int cause = errno;
  unlink(temporary.c_str());
  throw cannot("write", path, cause);
}

}  // namespace

std::string read_file(const std::string& path) {
  const Descriptor file(path == "-" ? dup(STDIN_FILENO) : open(path.c_str(), O_RDONLY | O_CLOEXEC));
  struct stat status{};
  if (!file || fstat(file.number(), &status) != 0) throw cannot("read", path);

  std::string bytes;
  std::size_t size = 0;
  while (std::max<std::uint64_t>(size, status.st_size) <= limits::file_bytes) {
    // A pipe doesn't tell its size. For a file that does, the spare byte finds the end.
    if (size == bytes.size()) bytes.resize(std::max<std::size_t>(status.st_size, 2 * size) + 1);
    const ssize_t count = read(file.number(), bytes.data() + size, bytes.size() - size);
    if (count < 0 && errno != EINTR) throw cannot("read", path);
    if (count > 0) size += count;
    if (count == 0) {
      bytes.resize(size);
      return bytes;
    }
  }
  throw Error(
      fmt::format("'{}' is larger than the limit of {} MB", path, limits::file_bytes >> 20));
}

std::optional<std::string> read_if_modest(const std::string& path) {
  constexpr off_t most_bytes = 16 << 20;
  // Merely opening a device can have an effect, so look first. The files of /proc claim to be
  // empty, and are taken at their word.
  struct stat status{};
  if (path.find('\0') != path.npos || stat(path.c_str(), &status) != 0 ||
      !S_ISREG(status.st_mode) || status.st_size == 0 || status.st_size > most_bytes) {
    return std::nullopt;
  }
  const Descriptor file(open(path.c_str(), O_RDONLY | O_NONBLOCK | O_CLOEXEC));
  std::string bytes(status.st_size, '\0');
  if (!file || read(file.number(), bytes.data(), bytes.size()) != status.st_size)
    return std::nullopt;
  return bytes;
}

void write_file(const std::string& path, std::string_view bytes, FileMode mode) {
  if (path == "-" || path == "/dev/stdout") {
    write_in_place(Descriptor(dup(STDOUT_FILENO)), "standard output", bytes);
    return;
  }
  struct stat status{};
  const bool is_special = stat(path.c_str(), &status) == 0 && !S_ISREG(status.st_mode);
  const bool is_open_already =
      path == "/dev/stderr" || path.starts_with("/dev/fd/") || path.starts_with("/proc/self/fd/");
  if (is_special || is_open_already) {
    write_in_place(Descriptor(open(path.c_str(), O_WRONLY | O_APPEND | O_CLOEXEC)), path, bytes);
  } else {
    write_and_rename(path, bytes, mode);
  }
}

void make_folder(const std::string& path) {
  std::error_code error;
  std::filesystem::create_directories(path, error);
  if (error) throw cannot("make the folder", path, error.value());
}

void write_file_and_its_folders(const std::string& path, std::string_view bytes) {
  const std::filesystem::path folder = std::filesystem::path(path).parent_path();
  if (!folder.empty()) make_folder(folder);
  write_file(path, bytes);
}

void refuse_to_overwrite(const std::string& output, std::span<const std::string> inputs) {
  struct stat written{};
  if (output == "-" || stat(output.c_str(), &written) != 0 || !S_ISREG(written.st_mode)) return;
  for (const std::string& input : inputs) {
    struct stat status{};
    const int result = input == "-" ? fstat(STDIN_FILENO, &status) : stat(input.c_str(), &status);
    if (result == 0 && status.st_dev == written.st_dev && status.st_ino == written.st_ino) {
      throw Error(fmt::format("the output '{}' would overwrite the input '{}'", output, input));
    }
  }
}

std::string safe_file_name(std::string_view text) {
  constexpr std::size_t longest = 80;
  std::string name(text.substr(0, longest));
  for (char& c : name) {
    if (!std::isalnum(static_cast<unsigned char>(c))) c = '_';
  }
  return name.empty() ? "_" : name;
}

TemporaryFolder::TemporaryFolder() {
  const char* parent = std::getenv("TMPDIR");
  path_ = fmt::format("{}/rootwalk-XXXXXX", parent && *parent ? parent : "/tmp");
  if (!mkdtemp(path_.data())) throw cannot("make the folder", path_);
}

TemporaryFolder::~TemporaryFolder() {
  std::error_code ignored;
  std::filesystem::remove_all(path_, ignored);
}

bool Descriptor::close() { return number_ < 0 || ::close(std::exchange(number_, -1)) == 0; }

bool Descriptor::write_all(std::string_view bytes) const {
  while (!bytes.empty()) {
    const ssize_t written = ::write(number_, bytes.data(), bytes.size());
    if (written < 0 && errno != EINTR) return false;
    if (written > 0) bytes.remove_prefix(written);
  }
  return true;
}

Error cannot(std::string_view action, int cause) {
  return Error(fmt::format("cannot {}: {}", action, std::strerror(cause)));
}

Error cannot(std::string_view verb, std::string_view path, int cause) {
  return cannot(fmt::format("{} '{}'", verb, path), cause);
}

}  // namespace rootwalk::system
