// FORWARDER
#pragma once
#include "course/grader.h"
