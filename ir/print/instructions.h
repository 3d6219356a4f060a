// FORWARDER
#pragma once
#include "ir/print/parts.h"
