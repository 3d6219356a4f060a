// FORWARDER
#pragma once
#include "passes/prepare/prepare.h"
