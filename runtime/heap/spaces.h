// FORWARDER
#pragma once
#include "runtime/heap/space.h"
