// FORWARDER
#pragma once
#include "viz/text.h"
