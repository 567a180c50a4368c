// Quotes, backslashes, braces, control characters and broken UTF-8 in names and paths stay text.
// RUN: rm -rf %t && mkdir %t && cd %t && %cc %s -o 'a "b" c'
// RUN: %ferry profile --output 'x "y" z.json' -- './a "b" c' 2>&1 | FileCheck %s --check-prefix=TERMINAL
// RUN: %read-json 'x "y" z.json' | FileCheck %s --check-prefixes=TIMELINE
// RUN: %read-json 'x "y" z.summary.json' | FileCheck %s --check-prefix=REPORT
// RUN: not %ferry check --json found.json -- './a "b" c' 2>&1 | FileCheck %s --check-prefix=TERMINAL
// RUN: %read-json found.json | FileCheck %s --check-prefix=REPORT
//
// TERMINAL: "q" \ {0} %{{s}}\x0a\x1b[2J
// TIMELINE-DAG: "name": "a \"b\" c"
// TIMELINE-DAG: "name": "enter data \"q\" \\ {0} %{{s}}\n\u001b[2J\ufffd.c:7"
// TIMELINE-DAG: "name": "to device gr\u00f6\u00dfe[sizeof \"\\\"{}\"]
// REPORT: "file": "{{.*}}<b>/\"q\" \\ {0} %{{s}}\n\u001b[2J\ufffd.c"
// REPORT: "variable": "gr\u00f6\u00dfe
int main(void) {
  static int größe[8][8];
#line 7 "<b>/\"q\" \\ {0} %s\n\033[2J\377.c"
#pragma omp target enter data map(to : größe[sizeof "\"{}"])
}
