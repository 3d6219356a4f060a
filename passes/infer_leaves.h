// FORWARDER
#pragma once
#include "passes/calls/calls.h"
