# cmake -DFILES=A;B -DOUTPUT=material.cpp -P material.cmake, from the project's root, writes the
# definition of all_material(), which exercises.h declares.
set(text "#include \"course/exercises.h\"\n\nnamespace rootwalk::course {\n\n")
string(APPEND text "std::span<const Material> all_material() {\n")
string(APPEND text "  static constexpr Material files[] = {\n")
list(SORT FILES)
foreach(path ${FILES})
  file(READ ${path} contents)
  string(APPEND text "{\"${path}\", R\"material(${contents})material\"},\n")
endforeach()
file(WRITE ${OUTPUT} "${text}  };\n  return files;\n}\n\n}  // namespace rootwalk::course\n")
