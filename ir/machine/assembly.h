// FORWARDER
#pragma once
#include "target/x64/assembly.h"
