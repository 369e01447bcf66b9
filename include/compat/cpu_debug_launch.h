// CANN's CPU debugger needs this header. The model needs nothing from it.
#pragma once
