// FORWARDER
#pragma once
#include "ir/function.h"
