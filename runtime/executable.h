// FORWARDER
#pragma once
#include "runtime/platform.h"
