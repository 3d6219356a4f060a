// FORWARDER
#pragma once
#include "runtime/format/dwarf.h"
