/* What a run measured, for people and for programs. */
#ifndef CN_CLIENTS_LOAD_REPORT_H
#define CN_CLIENTS_LOAD_REPORT_H
#include <cJSON.h>

#include "clients/load/load.h"

void cn_report_progress(const struct cn_load *load, uint64_t deliveries); /* To stderr. */
void cn_report_text(const struct cn_load *load);

cJSON *cn_report_json(const struct cn_load *load);
void cn_report_print_json(cJSON *report); /* On one line. It deletes `report`. */
#endif
