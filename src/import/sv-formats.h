/* What users are told of the table of formats. */
#pragma once

/* Why an input gave no event. @format is from sv_importer_describe_format(), and may be NULL. */
char *sv_formats_explain_no_events (const char *format);
