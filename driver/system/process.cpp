#include "driver/system/process.h"

#include <spawn.h>
#include <unistd.h>

#include <algorithm>
#include <array>
#include <cstdio>
#include <cstring>
#include <mutex>

#include "driver/system/supervise.h"
#include "driver/system/system_error.h"

extern char** environ;

namespace rootwalk::driver {
namespace {

// The input is a nameless file, so that it doesn't matter whether the child reads it.
Descriptor input_file(std::string_view bytes) {
  std::FILE* stream = std::tmpfile();
  if (!stream) throw cannot("make a temporary file");
  Descriptor file = not_inherited(dup(fileno(stream)));
  std::fclose(stream);
  if (!file.write_all(bytes)) throw cannot("write a temporary file");
  lseek(file.number(), 0, SEEK_SET);
  return file;
}

// The form that C wants. The words must outlive the result.
std::vector<char*> pointers_to(const std::vector<std::string>& words) {
  std::vector<char*> pointers;
  pointers.reserve(words.size() + 1);
  for (const std::string& word : words) pointers.push_back(const_cast<char*>(word.c_str()));
  pointers.push_back(nullptr);
  return pointers;
}

std::vector<std::string> whole_environment(const std::vector<std::string>& additions) {
  std::vector<std::string> all = additions;
  for (char** entry = environ; *entry; ++entry) {
    const std::string_view name(*entry, std::strcspn(*entry, "=") + 1);
    const auto replaces = [&](const std::string& added) { return added.starts_with(name); };
    if (std::none_of(additions.begin(), additions.end(), replaces)) all.emplace_back(*entry);
  }
  return all;
}

std::optional<pid_t> spawn(const Process& process, std::array<int, 3> standard_streams) {
  posix_spawn_file_actions_t actions;
  posix_spawn_file_actions_init(&actions);
  for (std::size_t stream = 0; stream < standard_streams.size(); ++stream) {
    posix_spawn_file_actions_adddup2(&actions, standard_streams[stream], stream);
  }
  pid_t child = 0;
  const int cause = posix_spawnp(&child, process.words[0].c_str(), &actions, nullptr,
                                 pointers_to(process.words).data(),
                                 pointers_to(whole_environment(process.environment)).data());
  posix_spawn_file_actions_destroy(&actions);
  if (cause == ENOENT) return std::nullopt;
  if (cause != 0) throw cannot("run", process.words[0], cause);
  return child;
}

}  // namespace

std::optional<Outcome> run_process(const Process& process) {
  // A child that another thread started just now would inherit these, and hold the pipes open.
  static std::mutex starting;
  std::unique_lock lock(starting);
  const Descriptor in = input_file(process.input);
  Pipe out = make_pipe();
  Pipe err = make_pipe();
  const auto child = spawn(process, {in.number(), out.writer.number(), err.writer.number()});
  if (!child) return std::nullopt;
  out.writer.close();
  err.writer.close();
  lock.unlock();

  Outcome outcome;
  const Stream streams[] = {{out.reader, outcome.out}, {err.reader, outcome.err}};
  supervise(*child, streams, process.time_limit, outcome);
  return outcome;
}

}  // namespace rootwalk::driver
