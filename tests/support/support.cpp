#include "tests/support/support.h"

#include <fcntl.h>
#include <gtest/gtest.h>
#include <spawn.h>
#include <sys/wait.h>
#include <unistd.h>

#include <algorithm>
#include <cstdlib>
#include <fstream>
#include <sstream>
#include <system_error>

#include "ir/parser.h"
#include "ir/verifier.h"

namespace rootwalk::test {
namespace {

[[noreturn]] void fail(int error, const std::string& what) {
  throw std::system_error(error, std::generic_category(), what);
}

}  // namespace

ir::Module parse_module(std::string text, Diagnostics* warnings) {
  Diagnostics ignored;
  ir::Module module = ir::parse(std::make_shared<Source>("test.ll", std::move(text)),
                                warnings ? *warnings : ignored);
  ir::verify(module);
  return module;
}

std::string render_all(const Source& source, const Diagnostics& diagnostics) {
  std::string text;
  for (const Diagnostic& diagnostic : diagnostics) text += render(source, diagnostic);
  return text;
}

Path project_path(std::string_view relative) { return Path(ROOTWALK_SOURCE_DIR) / relative; }

std::vector<Path> files_in(std::string_view folder, std::string_view extension) {
  std::vector<Path> files;
  for (const auto& entry : std::filesystem::directory_iterator(project_path(folder))) {
    if (entry.path().extension() == extension) files.push_back(entry.path());
  }
  std::sort(files.begin(), files.end());
  return files;
}

std::string read_file(const Path& path) {
  const std::ifstream file(path, std::ios::binary);
  if (!file) fail(errno, "cannot read " + path.string());
  std::ostringstream contents;
  contents << file.rdbuf();
  return contents.str();
}

void write_file(const Path& path, std::string_view contents) {
  std::ofstream file(path, std::ios::binary);
  if (!(file << contents << std::flush)) fail(errno, "cannot write " + path.string());
}

void expect_golden(const Path& golden, const std::string& actual) {
  const char* bless = std::getenv("ROOTWALK_BLESS");
  if (bless && std::string_view(bless) == "1") {
    write_file(golden, actual);
    return;
  }
  const std::string expected = std::filesystem::exists(golden) ? read_file(golden) : "(no file)";
  EXPECT_EQ(expected, actual) << "If the new text is right, ROOTWALK_BLESS=1 writes it to "
                              << golden;
}

TemporaryDirectory::TemporaryDirectory() {
  std::string pattern = std::filesystem::temp_directory_path() / "rootwalk-test-XXXXXX";
  if (!mkdtemp(pattern.data())) fail(errno, "cannot make " + pattern);
  path_ = pattern;
}

TemporaryDirectory::~TemporaryDirectory() {
  std::error_code ignored;
  std::filesystem::remove_all(path_, ignored);
}

Outcome run_command(const std::vector<std::string>& command, std::string_view input) {
  // Files, unlike pipes, never fill up and block the program.
  const TemporaryDirectory directory;
  const Path streams[] = {directory / "in", directory / "out", directory / "err"};
  write_file(streams[0], input);
  posix_spawn_file_actions_t actions;
  posix_spawn_file_actions_init(&actions);
  for (int stream = 0; stream < 3; ++stream) {
    posix_spawn_file_actions_addopen(&actions, stream, streams[stream].c_str(),
                                     stream == 0 ? O_RDONLY : O_WRONLY | O_CREAT, 0600);
  }

  std::vector<char*> arguments(command.size() + 1);
  std::transform(command.begin(), command.end(), arguments.begin(),
                 [](const std::string& word) { return const_cast<char*>(word.c_str()); });
  pid_t child = 0;
  const int error =
      posix_spawnp(&child, arguments[0], &actions, nullptr, arguments.data(), environ);
  posix_spawn_file_actions_destroy(&actions);
  if (error != 0) fail(error, "cannot run " + command[0]);

  int status = 0;
  while (waitpid(child, &status, 0) < 0) {
    if (errno != EINTR) fail(errno, "cannot wait for " + command[0]);
  }
  return {WIFEXITED(status) ? WEXITSTATUS(status) : 128 + WTERMSIG(status), read_file(streams[1]),
          read_file(streams[2])};
}

}  // namespace rootwalk::test
