// FORWARDER
#pragma once
#include "ir/module.h"
