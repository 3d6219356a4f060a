// FORWARDER
#pragma once
#include "passes/place_safepoints.h"
