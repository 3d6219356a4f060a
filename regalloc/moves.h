// FORWARDER
#pragma once
#include "regalloc/phases.h"
