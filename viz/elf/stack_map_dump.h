// FORWARDER
#pragma once
#include "viz/records.h"
