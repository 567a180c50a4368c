// A plugin for a GCC that was configured with no offload target. It writes the list of declared globals that only
// other builds of GCC write, and that abi/openacc/gcc/offload_tables.h reads.

// clang-format off: each of GCC's headers needs those before it
#include <gcc-plugin.h>
#include "gcc/same_version.h"
#include <tree.h>
#include <stringpool.h>
#include <attribs.h>
#include <cgraph.h>
#include <output.h>
// clang-format on

namespace {

bool isDeclared(const varpool_node &variable) {
  tree attributes = DECL_ATTRIBUTES(variable.decl);
  return TREE_ASM_WRITTEN(variable.decl) && !DECL_EXTERNAL(variable.decl) &&
         lookup_attribute("omp declare target", attributes) && !lookup_attribute("omp declare target link", attributes);
}

void writeList(void * /*event*/, void * /*data*/) {
  if (!asm_out_file) return;
  // The empty row tells a file without such globals from one that was built without this plugin.
  fputs("\t.pushsection .gnu.offload_vars,\"awR\"\n\t.balign 8\n\t.quad 0, 0\n", asm_out_file);
  varpool_node *variable = nullptr;
  FOR_EACH_VARIABLE(variable) {
    if (!isDeclared(*variable)) continue;
    fputs("\t.quad ", asm_out_file);
    assemble_name(asm_out_file, IDENTIFIER_POINTER(DECL_ASSEMBLER_NAME(variable->decl)));
    fprintf(asm_out_file, ", " HOST_WIDE_INT_PRINT_UNSIGNED "\n", tree_to_uhwi(DECL_SIZE_UNIT(variable->decl)));
  }
  fputs("\t.popsection\n", asm_out_file);
}

} // namespace

#pragma GCC visibility push(default)

int plugin_is_GPL_compatible;

int plugin_init(plugin_name_args *plugin, plugin_gcc_version *version) {
  if (isSameVersion(*version) && !strstr(version->configuration_arguments, "--enable-offload-targets"))
    register_callback(plugin->base_name, PLUGIN_FINISH_UNIT, writeList, nullptr);
  return 0;
}

#pragma GCC visibility pop
