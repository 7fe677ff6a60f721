#pragma once

#define CALIBRATE_VERSION "0.3.0"
