// A pass for GCC, given with -fplugin. In OpenACC's kernels it puts the first test of each access hook inline, so that
// the hook is called only for bytes whose states ask for it. A program finds the same without it, but more slowly.
#include "hooks/shadow.h"

#include <optional>

// clang-format off: each of GCC's headers needs those before it
#include <gcc-plugin.h>
#include "gcc/same_version.h"
#include <context.h>
#include <backend.h>
#include <tree.h>
#include <tree-pass.h>
#include <cfghooks.h>
#include <gimple.h>
#include <ssa.h>
#include <gimple-iterator.h>
#include <gimple-fold.h>
#include <attribs.h>
#include <asan.h>
#include <tree-into-ssa.h>
// clang-format on

namespace ferry::instrument {
namespace {

using namespace shadow;

struct Access {
  gcall *hook;
  unsigned bytes;
  std::uint32_t kind;

  static std::optional<Access> at(gimple *statement) {
    if (!gimple_call_builtin_p(statement, BUILT_IN_NORMAL)) return std::nullopt;
    const built_in_function called = DECL_FUNCTION_CODE(gimple_call_fndecl(statement));
    const bool stores = called >= BUILT_IN_TSAN_WRITE1;
    // The hooks for 1, 2, 4 and 8 bytes follow each other.
    const unsigned step = called - (stores ? BUILT_IN_TSAN_WRITE1 : BUILT_IN_TSAN_READ1);
    if (step > 3) return std::nullopt;
    return Access{as_a<gcall *>(statement), 1U << step, stores ? isStore : 0};
  }
};

// Straight code in front of one statement.
class Code {
public:
  tree apply(tree_code code, tree left, std::uint64_t right) {
    return gimple_build(&statements_, code, TREE_TYPE(left), left, build_int_cstu(TREE_TYPE(left), right));
  }
  template <class... Operands> tree build(tree_code code, tree type, Operands... operands) {
    return gimple_build(&statements_, code, type, operands...);
  }
  tree read(tree place) {
    tree value = make_ssa_name(TYPE_MAIN_VARIANT(TREE_TYPE(place)));
    gimple_seq_add_stmt(&statements_, gimple_build_assign(value, place));
    return value;
  }
  tree load(tree type, tree address) {
    return read(build2(MEM_REF, build_aligned_type(type, BITS_PER_UNIT), build(NOP_EXPR, ptr_type_node, address),
                       null_pointer_node));
  }
  gimple_seq statements() const { return statements_; }

private:
  gimple_seq statements_ = nullptr;
};

tree loadShadowTable(function *kernel) {
  tree variable = build_decl(UNKNOWN_LOCATION, VAR_DECL, get_identifier("__ferry_shadow_table"), uint64_type_node);
  DECL_EXTERNAL(variable) = TREE_PUBLIC(variable) = DECL_ARTIFICIAL(variable) = DECL_VISIBILITY_SPECIFIED(variable) = 1;
  DECL_VISIBILITY(variable) = VISIBILITY_HIDDEN;
  Code code;
  tree table = code.read(variable);
  gsi_insert_seq_on_edge_immediate(single_succ_edge(ENTRY_BLOCK_PTR_FOR_FN(kernel)), code.statements());
  return table;
}

// Puts `code` before `next`, and then a branch to `alert` that is taken if the comparison holds.
void branchBefore(gimple *next, const Code &code, gcond *comparison, basic_block alert) {
  gimple_stmt_iterator place = gsi_for_stmt(next);
  gsi_insert_seq_before(&place, code.statements(), GSI_SAME_STMT);
  gsi_insert_before(&place, comparison, GSI_SAME_STMT);
  edge onward = split_block(gimple_bb(comparison), comparison);
  onward->flags = EDGE_FALSE_VALUE;
  onward->probability = profile_probability::very_likely();
  make_edge(onward->src, alert, EDGE_TRUE_VALUE)->probability = onward->probability.invert();
}

void guard(const Access &access, tree table) {
  Code first, second;
  tree word = uint64_type_node, bits = first.build(NOP_EXPR, word, gimple_call_arg(access.hook, 0));
  tree slot = first.apply(MULT_EXPR, first.apply(RSHIFT_EXPR, bits, chunkBits), sizeof(void *));
  tree chunk = first.load(word, first.build(PLUS_EXPR, word, table, slot));

  const Test test = testFor(access.kind | byKernel);
  tree place = second.build(PLUS_EXPR, word, chunk, second.apply(BIT_AND_EXPR, bits, chunkBytes - 1));
  tree states = second.load(build_nonstandard_integer_type(BITS_PER_UNIT * access.bytes, 1), place);
  tree tested = second.apply(BIT_AND_EXPR, states, repeated(test.mask, access.bytes));
  tree quiet = build_int_cstu(TREE_TYPE(tested), repeated(test.quiet, access.bytes));

  gimple_stmt_iterator hook = gsi_for_stmt(access.hook);
  basic_block alert = nullptr, rest = nullptr;
  gimple_stmt_iterator end = create_cond_insert_point(&hook, true, false, true, &alert, &rest);
  gcond *isAlert = gimple_build_cond(NE_EXPR, tested, quiet, nullptr, nullptr);
  gsi_insert_after(&end, isAlert, GSI_NEW_STMT);
  branchBefore(isAlert, first, gimple_build_cond(EQ_EXPR, chunk, build_zero_cst(word), nullptr, nullptr), alert);
  end = gsi_for_stmt(isAlert);
  gsi_insert_seq_before(&end, second.statements(), GSI_SAME_STMT);
  hook = gsi_for_stmt(access.hook);
  gsi_move_to_bb_end(&hook, alert);
}

// A kernel names only declared globals directly, and those have no states.
bool namesGlobal(const Access &access) {
  tree address = gimple_call_arg(access.hook, 0);
  tree base = TREE_CODE(address) == ADDR_EXPR ? get_base_address(TREE_OPERAND(address, 0)) : nullptr;
  return base && VAR_P(base) && lookup_attribute("omp declare target", DECL_ATTRIBUTES(base));
}

class InlineTests final : public gimple_opt_pass {
public:
  InlineTests() : gimple_opt_pass({GIMPLE_PASS, "ferry", OPTGROUP_NONE, TV_NONE, PROP_cfg | PROP_ssa}, g) {}

  bool gate(function *candidate) override {
    tree attributes = DECL_ATTRIBUTES(candidate->decl);
    return lookup_attribute("oacc function", attributes) && lookup_attribute("omp target entrypoint", attributes);
  }

  unsigned execute(function *kernel) override {
    auto_vec<Access> accesses;
    basic_block block = nullptr;
    FOR_EACH_BB_FN(block, kernel) {
      for (gimple_stmt_iterator each = gsi_start_bb(block); !gsi_end_p(each); gsi_next(&each))
        if (const auto access = Access::at(gsi_stmt(each))) accesses.safe_push(*access);
    }
    if (accesses.is_empty()) return 0;

    tree table = loadShadowTable(kernel);
    for (const Access &access : accesses) {
      if (!namesGlobal(access)) {
        guard(access, table);
        continue;
      }
      gimple_stmt_iterator hook = gsi_for_stmt(access.hook);
      unlink_stmt_vdef(access.hook);
      gsi_remove(&hook, true);
      release_defs(access.hook);
    }
    free_dominance_info(CDI_DOMINATORS);
    mark_virtual_operands_for_renaming(kernel);
    return TODO_update_ssa;
  }
};

} // namespace
} // namespace ferry::instrument

#pragma GCC visibility push(default)

int plugin_is_GPL_compatible;

int plugin_init(plugin_name_args *plugin, plugin_gcc_version *version) {
  if (!isSameVersion(*version)) return 0;
  register_pass_info pass{new ferry::instrument::InlineTests, "sanopt", 1, PASS_POS_INSERT_AFTER};
  register_callback(plugin->base_name, PLUGIN_PASS_MANAGER_SETUP, nullptr, &pass);
  return 0;
}

#pragma GCC visibility pop
