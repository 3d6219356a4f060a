find_package(Iconv REQUIRED)
rootwalk_library(ir fmt::fmt Iconv::Iconv)
