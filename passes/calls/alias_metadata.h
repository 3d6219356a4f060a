// FORWARDER
#pragma once
#include "passes/calls/mod_ref.h"
