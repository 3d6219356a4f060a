// FORWARDER
#pragma once
#include "runtime/stack/walk.h"
