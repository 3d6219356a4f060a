// FORWARDER
#pragma once
#include "passes/basics/leaf_calls.h"
