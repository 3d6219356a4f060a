// FORWARDER
#pragma once
#include "regalloc/allocate.h"
