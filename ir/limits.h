// FORWARDER
#pragma once
#include "ir/input.h"
