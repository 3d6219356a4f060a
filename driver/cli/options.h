// The kinds of option that the grammar is made of. Each stores its value through a reference.
#pragma once

#include <cstddef>
#include <cstdint>
#include <functional>
#include <string>
#include <string_view>
#include <vector>

#include "driver/cli/grammar.h"

namespace rootwalk::driver::cli {

Option flag(std::string_view name, std::string_view help, bool& is_given);
Option text(std::string_view name, Takes takes, std::string_view placeholder, std::string_view help,
            std::string& value);
Option number(std::string_view name, std::string_view help, std::uint32_t least,
              std::uint32_t& value);
// Without a placeholder, the help shows all the choices in its place. `take` gets an index.
Option choice(std::string_view name, std::string_view placeholder, std::string_view help,
              std::string_view noun, const std::vector<Choice>& choices,
              const std::function<void(std::size_t)>& take);

Option required(Option option);
Option excluding(std::string_view other, Option option);

// These throw BadUsage. The noun says what the choices are: "stage", say.
std::uint32_t read_number(std::string_view option, std::string_view word, std::uint32_t least);
std::size_t read_choice(std::string_view noun, std::string_view word,
                        const std::vector<Choice>& choices);

}  // namespace rootwalk::driver::cli
