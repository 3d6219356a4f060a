// FORWARDER
#pragma once
#include "viz/run/recording.h"
