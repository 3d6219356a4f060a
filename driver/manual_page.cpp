// The manual page, rootwalk(1): a fixed opening and closing, and between them the grammar.
#include <fmt/core.h>

#include "driver/command_line.h"

namespace rootwalk::driver {
namespace {

constexpr std::string_view opening = R"(.TH ROOTWALK 1 "" "rootwalk )" ROOTWALK_VERSION R"("
.nr HY 0
.ad l
.SH NAME
rootwalk \- compile LLVM IR, and see how a moving garbage collector finds its roots
.SH SYNOPSIS
.B rootwalk
.I COMMAND
.RI [ OPTIONS ]
.I FILE
.br
.B rootwalk
.RI [ COMMAND ]
.B \-\-help
.br
.B rootwalk \-\-version
.SH DESCRIPTION
rootwalk is a small compiler back end.
It reads LLVM IR as text, rewrites calls into statepoints, lowers them to x86\-64, writes stack maps
in LLVM's format, runs the result under a collector that moves everything, and draws every stage.
A reference is a
.B ptr addrspace(1)
in a function marked
.BR "gc \(dqstatepoint\-example\(dq" .
.PP
A file whose name ends in
.B .c
is C, which clang turns into IR.
There a reference is a pointer marked
.BR RW_GC ,
from
.BR <rootwalk.h> .
.PP
Running code needs x86\-64 Linux.
C needs clang, pictures need Graphviz, and executables and exercises need a C++ compiler.
)";

constexpr std::string_view closing = R"(.SH EXIT STATUS
.TP
.B 0
Success. A program that runs to its end gives its own status instead.
.TP
.B 1
Bad input, or a failed check.
.TP
.B 2
Bad usage.
.TP
.B 3
A run was stopped on a stale pointer, or on a frame that can't be walked.
.TP
.BR 4 " to " 8
A run was stopped for another reason, which the message gives.
.SH ENVIRONMENT
.TP
.BI ROOTWALK_GC_STRESS= N
An executable made by
.B rootwalk build
collects at every Nth allocation or poll.
.TP
.B ROOTWALK_GC_LOG=1
Such an executable narrates its collections.
.TP
.B ROOTWALK_GC_GUARD=0
Such an executable lets a stale pointer read old data, and does not stop it.
.TP
.B ROOTWALK_GC_STRICT=1
Such an executable stops at a root or field that points outside the heap.
.TP
.BI ROOTWALK_HEAP_LIMIT= N
Each of the heap's two spaces may grow to N MiB. The default is 1024.
.TP
.BI ROOTWALK_MAX_INSTRUCTIONS= N
A simulated run is stopped after N million instructions. The default is 2000, and 0 is for never.
.TP
.B ROOTWALK_CLANG
The clang for inputs in C.
The default is
.BR clang ,
or else the newest of
.B clang\-22
to
.BR clang\-14 .
.TP
.B ROOTWALK_LLVM_DIS
The llvm\-dis for inputs in bitcode. By default each one in PATH is tried, in the same order.
.TP
.B CXX
The C++ compiler for exercises.
.SH FILES
These are below the prefix that rootwalk is installed in, such as
.IR /usr .
.TP
.I share/rootwalk/examples/
The book's example programs.
.TP
.I share/doc/rootwalk/
The manual in
.IR docs/ ,
and the book in
.IR tutorials/ .
.TP
.I include/rootwalk.h
The runtime's interface.
.B pkg\-config rootwalk
and CMake's
.B find_package(rootwalk)
find it and the library.
.SH SEE ALSO
.BR clang (1),
.BR dot (1),
.BR llc (1)
)";

// Keeps each character as typed, so that what is shown can be pasted into a shell.
std::string escape(std::string_view text) {
  std::string escaped = "\\&";  // Or else a line that starts with a dot would be a request.
  for (const char letter : text) {
    switch (letter) {
      case '-': escaped += "\\-"; break;
      case '\\': escaped += "\\e"; break;
      case '~': escaped += "\\(ti"; break;
      case '\n': escaped += "\n\\&"; break;
      default: escaped += letter;
    }
  }
  return escaped;
}

std::string bold(std::string_view text) { return "\\fB" + escape(text) + "\\fR"; }
std::string italic(std::string_view text) { return "\\fI" + escape(text) + "\\fR"; }

std::string spell(const Option& option) {
  if (option.is_operand()) return italic(option.name) + (option.takes == Takes::Files ? "..." : "");
  if (option.takes == Takes::OptionalNumber) return bold(option.name) + "[=" + italic("N") + "]";
  if (option.is_flag()) return bold(option.name);
  if (!option.letter.empty()) return bold(option.letter) + ' ' + italic(option.placeholder);
  return bold(option.name) + option.joint() + italic(option.placeholder);
}

std::string describe(const Options& options) {
  std::string text;
  for (const Option& option : options) {
    text += fmt::format(".TP\n{}\n{}.\n", spell(option), escape(option.help));
    if (!option.needs_list_of_choices()) continue;
    text += ".RS\n";
    for (const auto& [name, description] : option.choices) {
      text += description.empty() ? fmt::format(".br\n{}\n", bold(name))
                                  : fmt::format(".TP\n{}\n{}\n", bold(name), escape(description));
    }
    text += ".RE\n";
  }
  return text;
}

std::string usage(const Command& command, const Options& options) {
  std::string text;
  for (const Option& option : options) {
    if (option.is_required) {
      text += ' ' + spell(option);
    } else if (option.is_operand()) {
      text += " [" + spell(option) + ']';
    }
  }
  if (command.passes_arguments) text += " [" + bold("--") + ' ' + italic("ARGUMENTS") + ']';
  return text;
}

std::string describe(const std::string& path, const Command& command) {
  Invocation unused;
  const Options options = command.options ? command.options(unused) : Options();
  std::string text = fmt::format(".SS {}\n", escape(path));
  if (command.options) text += fmt::format("{}{}\n.PP\n", bold(path), usage(command, options));
  text += fmt::format("{}.\n", escape(command.summary));
  if (!command.notes.empty()) text += escape(command.notes) + '\n';
  if (command.compiles) text += "It also takes the options for compiling, below.\n";
  text += describe(options);
  if (!command.examples.empty())
    text += fmt::format(".PP\n.EX\n{}\n.EE\n", escape(command.examples));
  for (const Command& inner : command.commands) {
    text += describe(fmt::format("{} {}", path, inner.name), inner);
  }
  return text;
}

}  // namespace

std::string manual_page() {
  std::string page = fmt::format("{}.SH COMMANDS\n", opening);
  for (const Command& command : root_command().commands) {
    page += describe(fmt::format("rootwalk {}", command.name), command);
  }
  Invocation unused;
  return fmt::format("{}.SH OPTIONS FOR COMPILING\n{}{}", page, describe(compile_options(unused)),
                     closing);
}

}  // namespace rootwalk::driver
