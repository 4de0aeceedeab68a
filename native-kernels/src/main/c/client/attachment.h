/* A client that cannot reach MPS runs without it and reports no error, so each proves where it is.
 */
#pragma once

#include "gpu/device.h"

/*
 * Ends the program unless it is attached to MPS exactly if it was given a helper: the path of
 * shakedown-mps, which asks the daemon where the driver is too old to say.
 */
void attachment_verify(const struct gpu *gpu, const char *helper);
