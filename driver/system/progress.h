// A line that says what long work is doing. It shows only on a terminal, and leaves no trace.
#pragma once

#include <unistd.h>

#include <cstdio>
#include <string>

namespace rootwalk::driver {

class Progress {
 public:
  Progress() = default;
  Progress(const Progress&) = delete;
  Progress& operator=(const Progress&) = delete;
  ~Progress() { show(""); }

  // Any thread may call this.
  void show(const std::string& text) const {
    if (is_visible_) std::fprintf(stderr, "%s\x1b[K\r", text.c_str());
  }

 private:
  bool is_visible_ = isatty(STDERR_FILENO);
};

}  // namespace rootwalk::driver
