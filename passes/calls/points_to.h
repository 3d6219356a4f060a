// FORWARDER
#pragma once
#include "passes/calls/call_graph.h"
