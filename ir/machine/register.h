// FORWARDER
#pragma once
#include "target/x64/registers.h"
