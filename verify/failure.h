// FORWARDER
#pragma once
#include "verify/root_checker.h"
