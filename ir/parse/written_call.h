// FORWARDER
#pragma once
#include "ir/parse/reader.h"
