// FORWARDER
#pragma once
#include "runtime/stack/unwind_rule.h"
