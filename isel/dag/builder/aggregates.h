// Instructions that take vectors, structs and arrays apart and put them together, and those that
// treat a value of any type as a whole. Most of them only rearrange lists of nodes.
#pragma once

#include "isel/dag/builder/builder.h"

namespace rootwalk::isel {

Parts build_extract_element(Builder& builder);
Parts build_insert_element(Builder& builder);
Parts build_shuffle(Builder& builder);
Parts build_extract_value(Builder& builder);
Parts build_insert_value(Builder& builder);
Parts build_select(Builder& builder);
Parts build_bitcast(Builder& builder);

}  // namespace rootwalk::isel
