// FORWARDER
#pragma once
#include "ir/rules/rules.h"
