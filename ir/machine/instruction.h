// FORWARDER
#pragma once
#include "target/x64/instructions.h"
