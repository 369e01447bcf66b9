// Ascend C, on Tilewright's model of the core. docs/ascend-c.md says what it covers.
//
// These headers only give calls their types and their line. What a call does is in the library.
#pragma once

#include "tw/asc/copies.h"
#include "tw/asc/cube.h"
#include "tw/asc/debug.h"
#include "tw/asc/elementwise.h"
#include "tw/asc/functions.h"
#include "tw/asc/launch.h"
#include "tw/asc/missing.h"
#include "tw/asc/moves.h"
#include "tw/asc/queues.h"
#include "tw/asc/reductions.h"
#include "tw/asc/rows.h"
#include "tw/asc/scalars.h"
#include "tw/asc/sync.h"
