// FORWARDER
#pragma once
#include "course/exercises.h"
