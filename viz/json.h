// FORWARDER
#pragma once
#include "viz/views/views.h"
