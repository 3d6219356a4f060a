// FORWARDER
#pragma once
#include "ir/diagnostic.h"
