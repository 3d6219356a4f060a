// FORWARDER
#pragma once
#include "isel/dag/builder.h"
