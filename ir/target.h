// FORWARDER
#pragma once
#include "ir/data_layout.h"
