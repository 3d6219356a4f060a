/* The doors between a program's own collector and the root walk: see update.cpp. */
#include "runtime/stack/stub.inc"

        stub rw_update_roots, rootwalk_on_update_roots
        stub rw_update_all_roots, rootwalk_on_update_all_roots

        .section .note.GNU-stack, "", @progbits
