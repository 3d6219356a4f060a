// Makes a compiler of an answer to the exercise `front-end`. In a workspace:
//
//     c++ -std=c++20 -I include -include course/steps/sprig_main.h front-end.cpp -o sprig
//     ./sprig program.sprig | rootwalk run - --numbers=1:1 --gc-stress -- 10
//
// The compiler prints a module of IR. There the program's input is 10.
#pragma once

#include <cstdio>
#include <exception>
#include <string>

#include "course/steps/front_end.h"
#include "course/steps/sprig_parser.h"

int main(int count, char** words) {
  if (count != 2) {
    std::fprintf(stderr, "usage: %s FILE.sprig, or - to read the standard input\n", words[0]);
    return 2;
  }
  const std::string path = words[1];
  std::FILE* file = path == "-" ? stdin : std::fopen(path.c_str(), "rb");
  std::string text;
  for (int byte = 0; file && (byte = std::fgetc(file)) != EOF;) text += static_cast<char>(byte);
  if (!file || std::ferror(file)) {
    std::perror(path.c_str());
    return 1;
  }

  try {
    const rootwalk::sprig::Program program = rootwalk::sprig::parse(path, text);
    std::fputs(rootwalk::steps::whole_module(rootwalk::steps::generate_ir(program)).c_str(),
               stdout);
    return 0;
  } catch (const std::exception& error) {
    std::fprintf(stderr, "%s\n", error.what());
    return 1;
  }
}
