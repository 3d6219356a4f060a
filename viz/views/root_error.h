// FORWARDER
#pragma once
#include "viz/stages.h"
