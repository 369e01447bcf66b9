#include <gmock/gmock.h>
#include <gtest/gtest.h>
#include <mlir/Parser/Parser.h>

#include "ascend/pipeline.h"
#include "ir/pto/ops.h"
#include "ir/tile/kernel.h"
#include "tilewright/error.h"

namespace tw {
namespace {

using chip::Opcode;
using chip::Role;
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

TEST(InstructionTable, ScratchStandsBetweenInputsAndDestination) {
  const chip::Instruction& sum = chip::instruction(Opcode::TRowSum);
  EXPECT_EQ(sum.role(0, 3), Role::Read);
  EXPECT_EQ(sum.role(1, 3), Role::Scratch);
  EXPECT_EQ(sum.role(2, 3), Role::Written);
  EXPECT_EQ(sum.role(1, 2), Role::Written);
  EXPECT_EQ(chip::instruction(Opcode::TGetVal).role(1, 2), Role::Read);
}

TEST(InstructionTable, TypesDependOnTheFamily) {
  const chip::Instruction& add = chip::instruction(Opcode::TAdd);
  EXPECT_EQ(add.types(chip::Family::A2A3).text(), "i16, i32, f16, f32");
  EXPECT_TRUE(add.types(chip::Family::A5).contains(ElementType::BF16));
  EXPECT_TRUE(add.types(chip::Family::Ascend310P).empty());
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

TEST(EmitPto, RefusesAtTheUsersLine) {
  try {
    emit("tanh", "Ascend910B4");
    FAIL() << "tanh was compiled";
  } catch (const CompileError& error) {
    EXPECT_EQ(error.message(), "tanh: Ascend910B4 has no instruction for it on tiles of f32");
    EXPECT_EQ(error.location().file, "kernel.mlir");
    EXPECT_EQ(error.location().line, 3U);
  }
}

}  // namespace
}  // namespace tw
