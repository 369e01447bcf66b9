#include <gmock/gmock.h>
#include <gtest/gtest.h>
#include <mlir/Parser/Parser.h>

#include "ascend/pipeline.h"
#include "ir/pto/ops.h"
#include "ir/tile/kernel.h"
#include "tilewright/error.h"

namespace tw {
namespace {

using chip::Family;
using chip::Opcode;
using chip::Place;
using testing::HasSubstr;

std::string emit(std::string_view function, std::string_view chip) {
  const std::string source = R"(func.func @k(%t: !tile.tensor<?xf32>, %i: i64, %pad: f32) {
  %x = tile.load %t[%i] pad %pad : !tile.tensor<?xf32> -> !tile<8xf32>
  %y = tile.)" + std::string(function) +
                             R"( %x : !tile<8xf32>
  tile.store %t[%i], %y : !tile.tensor<?xf32>, !tile<8xf32>
  return
})";
  const auto context = tile::make_context();
  auto module = tile::parse(*context, source, "kernel.mlir");
  return ascend::emit_pto(*module->getOps<mlir::func::FuncOp>().begin(), chip::find_chip(chip));
}

TEST(InstructionTable, EveryRowIsAnOperationOfTheDialect) {
  const auto context = tile::make_context();
  context->loadDialect<pto::PtoDialect>();
  for (const chip::Instruction& row : chip::instructions()) {
    EXPECT_TRUE(context->isOperationRegistered("pto." + std::string(row.spelling))) << row.spelling;
    EXPECT_EQ(chip::find_instruction(row.spelling), &chip::instruction(row.opcode));
  }
}

/// A letter for each operand: read, scratch, written, or both read and written.
std::string roles(Opcode opcode, const std::vector<Place>& places) {
  std::string letters;
  for (size_t operand = 0; operand < places.size(); ++operand) {
    letters += "rswb"[static_cast<int>(chip::instruction(opcode).role(operand, places))];
  }
  return letters;
}

std::string_view pipe(Opcode opcode, Family family, const std::vector<Place>& places) {
  const auto found = chip::instruction(opcode).pipe_for(family, places);
  return found ? to_string(*found) : "none";
}

TEST(InstructionTable, GivesEachOperandARole) {
  using enum Place;
  EXPECT_EQ(roles(Opcode::TRowSum, {Vec, Vec, Vec}), "rsw");
  EXPECT_EQ(roles(Opcode::TRowSum, {Vec, Vec}), "rw");
  EXPECT_EQ(roles(Opcode::TGetVal, {Vec, Register}), "rr");
  EXPECT_EQ(roles(Opcode::TAxpy, {Vec, Register, Vec}), "rrb");
  EXPECT_EQ(roles(Opcode::TSelS, {Vec, Vec, Vec, Register, Vec}), "rrsrw");
  EXPECT_EQ(roles(Opcode::TSelS, {Vec, Vec, Register, Vec}), "rrrw");
  EXPECT_EQ(roles(Opcode::TGather, {Vec, Vec}), "rw");
  EXPECT_EQ(roles(Opcode::TGather, {Vec, Vec, Vec, Vec}), "rrsw");
  EXPECT_EQ(roles(Opcode::TGather, {Vec, Register, Vec, Vec}), "rrww");
  EXPECT_EQ(roles(Opcode::TMrgSort, {Vec, Register, Vec}), "rrw");
  EXPECT_EQ(roles(Opcode::TMrgSort, {Vec, Vec, Vec, Vec, Vec, Register}), "rrrsww");
  EXPECT_EQ(roles(Opcode::TMatmulAcc, {Acc, Left, Right, Acc}), "rrrw");
}

TEST(InstructionTable, ThePipeDependsOnTheMemories) {
  using enum Place;
  EXPECT_EQ(pipe(Opcode::TStore, Family::A2A3, {Vec, Global}), "PIPE_MTE3");
  EXPECT_EQ(pipe(Opcode::TStore, Family::A2A3, {Acc, Global}), "PIPE_FIX");
  EXPECT_EQ(pipe(Opcode::TMov, Family::A2A3, {Mat, Left}), "PIPE_MTE1");
  EXPECT_EQ(pipe(Opcode::TMov, Family::A2A3, {Acc, Vec}), "none");
  EXPECT_EQ(pipe(Opcode::TMov, Family::A5, {Acc, Vec}), "PIPE_FIX");
  EXPECT_EQ(pipe(Opcode::TMatmul, Family::A5, {Left, Right, Acc}), "PIPE_M");
  EXPECT_EQ(pipe(Opcode::TMatmul, Family::A5, {Right, Left, Acc}), "none");
  EXPECT_EQ(pipe(Opcode::TAdd, Family::A2A3, {Vec, Mat, Vec}), "none");
  EXPECT_EQ(pipe(Opcode::TScatter, Family::A2A3, {Vec, Vec, Vec}), "PIPE_S");
  EXPECT_EQ(pipe(Opcode::TScatter, Family::A5, {Vec, Vec, Vec}), "PIPE_V");
}

TEST(InstructionTable, TypesDependOnTheFamily) {
  const chip::Instruction& add = chip::instruction(Opcode::TAdd);
  EXPECT_EQ(add.types(chip::Family::A2A3).text(), "i16, i32, f16, f32");
  EXPECT_TRUE(add.types(chip::Family::A5).contains(ElementType::BF16));
  EXPECT_TRUE(chip::instruction(Opcode::TShlS).types(chip::Family::Ascend310P).empty());
}

TEST(EmitPto, ExplainsItsParametersAndNamesItsValues) {
  const std::string text = emit("exp", "Ascend910_9382");
  EXPECT_THAT(text, testing::StartsWith("// k for Ascend910_9382, compiled by Tilewright.\n"
                                        "// Each tensor is a pointer"));
  EXPECT_THAT(text, HasSubstr("pto.target_arch = \"a3\""));
  EXPECT_THAT(text, HasSubstr("@k(%arg0: !pto.ptr<f32>, %arg0_size0: index, %arg1: i64, "));
  EXPECT_THAT(text, HasSubstr("pto.texp ins(%arg0_tile : "));
}

TEST(EmitPto, ItsTextReadsBack) {
  const auto context = tile::make_context();
  context->loadDialect<pto::PtoDialect>();
  EXPECT_TRUE(mlir::parseSourceString<mlir::ModuleOp>(emit("exp", "Ascend910B1"), context.get()));
}

}  // namespace
}  // namespace tw
