// FORWARDER
#pragma once
#include "emit/code_tables.h"
