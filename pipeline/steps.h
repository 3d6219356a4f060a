// FORWARDER
#pragma once
#include "pipeline/pipeline.h"
