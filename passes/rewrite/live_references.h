// FORWARDER
#pragma once
#include "passes/rewrite/phases.h"
