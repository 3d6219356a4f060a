// FORWARDER
#pragma once
#include "emit/image.h"
