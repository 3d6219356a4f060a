// FORWARDER
#pragma once
#include "target/x64/target.h"
