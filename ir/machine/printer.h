// FORWARDER
#pragma once
#include "target/x64/printer.h"
