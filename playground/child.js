// The part of child.cpp that must outlive the module's memory. Emscripten links it in.
/* global addToLibrary, HEAPU8, Module, _be_child, stackRestore, stackSave */
addToLibrary({
  /** Gives the child's status. Memory above `end` is not in use yet. */
  run_and_undo__deps: ['$stackSave', '$stackRestore'],
  run_and_undo(task, end, statusOfCrash) {
    const memory = HEAPU8.slice(0, end);
    const stack = stackSave();
    Module.childStatus = statusOfCrash;
    try {
      _be_child(task);
    } catch {
      // Every child ends with a trap. One that means to has noted its status first.
    }
    HEAPU8.set(memory);
    stackRestore(stack);
    return Module.childStatus;
  },

  note_status(status) {
    Module.childStatus = status;
  },
});
