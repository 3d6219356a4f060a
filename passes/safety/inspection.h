// FORWARDER
#pragma once
#include "passes/safety/warnings.h"
