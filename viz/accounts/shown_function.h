// FORWARDER
#pragma once
#include "viz/shown_function.h"
