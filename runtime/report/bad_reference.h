// FORWARDER
#pragma once
#include "runtime/report/report.h"
