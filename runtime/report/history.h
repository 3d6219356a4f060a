// FORWARDER
#pragma once
#include "runtime/report/bad_reference.h"
