// FORWARDER
#pragma once
#include "passes/basics/queries.h"
