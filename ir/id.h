// FORWARDER
#pragma once
#include "ir/containers.h"
