// FORWARDER
#pragma once
#include "runtime/process.h"
