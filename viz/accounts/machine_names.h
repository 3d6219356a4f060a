// FORWARDER
#pragma once
#include "viz/words.h"
