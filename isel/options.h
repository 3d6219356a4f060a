// FORWARDER
#pragma once
#include "isel/selection.h"
