/* SPDX-License-Identifier: LGPL-2.1-or-later */

#pragma once

#include <sandbox-runtime.h>

typedef enum
{
  CRED_NO_MATCH_WARN,
  CRED_NO_MATCH_DENY,
  CRED_NO_MATCH_ERROR,
} CredNoMatch;

/* One element of credentials.envVars or credentials.files. */
typedef struct
{
  gboolean is_file;
  char *name;       /* or the absolute path */
  SrtPolicy *hosts; /* allows the inject hosts; NULL in mode "deny" */
  GRegex *extract;
  gboolean mask_duplicates;
  CredNoMatch on_no_match;
} CredEntry;

GPtrArray *cred_entries_read (SrtPolicy *policy, GError **error);
gboolean cred_hosts_cover (SrtPolicy *hosts, const char *host, guint16 port);
gboolean cred_fail (GError **error, const char *format, ...) G_GNUC_PRINTF (2, 3);
