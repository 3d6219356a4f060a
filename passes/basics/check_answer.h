// FORWARDER
#pragma once
#include "ir/prose.h"
