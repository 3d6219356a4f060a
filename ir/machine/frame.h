// FORWARDER
#pragma once
#include "target/x64/frame.h"
