// FORWARDER
#pragma once
#include "ir/printer.h"
