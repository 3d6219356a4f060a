// FORWARDER
#pragma once
#include "viz/explorer/page.h"
