// What every test program needs: modules from text, files, golden results and other programs.
#pragma once

#include <filesystem>
#include <string>
#include <string_view>
#include <vector>

#include "ir/module.h"
#include "system/files.h"
#include "system/process.h"

namespace rootwalk::test {

using system::Outcome;
using system::Process;
using system::read_file;
using system::TemporaryFolder;
using system::write_file;
using Path = std::filesystem::path;
using Words = std::vector<std::string>;

Words operator+(Words words, const Words& more);

// Parses and verifies text as the file `test.ll`. Throws rootwalk::Error.
ir::Module parse_module(std::string text, Diagnostics* warnings = nullptr);
// Each diagnostic as the command line shows it.
std::string render_all(const Source& source, const Diagnostics& diagnostics);

Path project_path(std::string_view relative);
// The files of one of the project's folders that have an extension such as ".ll", sorted.
std::vector<Path> files_in(std::string_view folder, std::string_view extension);

// Fails the test unless the file holds `actual`. With ROOTWALK_BLESS=1, rewrites the file instead.
void expect_golden(const Path& golden, const std::string& actual);

// Runs a program. Throws if there is none of that name.
Outcome attempt(const Process& process);
// Also expects the status 0, and gives what the program printed.
std::string succeed(const Process& process);

// Under stress these also make the collector strict, so that a wild word in a root stops the run.
// For a program that has static objects, give `tool` ROOTWALK_GC_STRICT=0.
Process tool(const Words& arguments, std::string input = {}, Words environment = {});
Process stressed(const std::string& executable);

}  // namespace rootwalk::test
