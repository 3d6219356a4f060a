// FORWARDER
#pragma once
#include "runtime/heap/heap.h"
