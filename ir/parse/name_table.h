// FORWARDER
#pragma once
#include "ir/parse/lexer.h"
