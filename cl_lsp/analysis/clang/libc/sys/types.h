#pragma once
#include <__common.h>
#include <stdint.h>
