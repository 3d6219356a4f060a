// FORWARDER
#pragma once
#include "isel/context.h"
