// A cast from f32 to f16 that overflows to infinity, for the 310P, whose own always saturates.
//
// As integers, the largest f16 is one less than infinity. So a lane that overflows gains its
// distance from infinity, and any other gains nothing. The Ascend C emitter prints these steps, and
// the model takes them.
#pragma once

#include <cstdint>

namespace tw::chip::half_cast {

/// The source and the excess are f32, and the others f16. `Room` may lie over `Excess`.
enum class Operand : uint8_t { Source, Result, Excess, Gain, Room, Number };

enum class Action : uint8_t { Cast, Abs, Add, Mul, Min, Max };

/// to = action(a, b). A cast saturates, and rounds to the nearest even.
struct Step {
  Action action;
  Operand to;
  Operand a;
  Operand b = Operand::Number;
  float number = 0;
  /// It takes its lanes for i16.
  bool is_on_bits = false;
  /// It needs a barrier after the step before.
  bool waits = true;
};

/// The last f32 that rounds to a finite f16.
inline constexpr float last_finite = 65519.996F;
inline constexpr float bits_of_infinity = 0x7C00;

inline constexpr Step steps[] = {
    {.action = Action::Abs, .to = Operand::Excess, .a = Operand::Source, .waits = false},
    {Action::Add, Operand::Excess, Operand::Excess, Operand::Number, -last_finite},
    {.action = Action::Cast, .to = Operand::Result, .a = Operand::Source, .waits = false},
    {Action::Cast, Operand::Gain, Operand::Excess},
    {Action::Abs, Operand::Room, Operand::Result},
    {Action::Mul, Operand::Room, Operand::Room, Operand::Number, -1, true},
    {Action::Add, Operand::Room, Operand::Room, Operand::Number, bits_of_infinity, true},
    {Action::Min, Operand::Gain, Operand::Gain, Operand::Room, 0, true},
    {Action::Max, Operand::Gain, Operand::Gain, Operand::Number, 0, true},
    {Action::Add, Operand::Result, Operand::Result, Operand::Gain, 0, true},
};

}  // namespace tw::chip::half_cast
