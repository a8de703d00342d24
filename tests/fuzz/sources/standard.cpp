#include "standard.hpp"

Classes classes;
