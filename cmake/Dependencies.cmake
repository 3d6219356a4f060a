find_package(fmt REQUIRED)
find_package(asmjit REQUIRED)
find_package(CLI11 REQUIRED)
find_package(nlohmann_json REQUIRED)
