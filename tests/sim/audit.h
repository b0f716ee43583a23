/* What must be true inside the nodes. */
#ifndef CN_TESTS_SIM_AUDIT_H
#define CN_TESTS_SIM_AUDIT_H
#include "tests/sim/node.h"

void audit_settled_world(); /* When nothing is pending anywhere. */
void audit_nothing_left(struct node *node);
#endif
