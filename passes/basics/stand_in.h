// FORWARDER
#pragma once
#include "ir/edit.h"
