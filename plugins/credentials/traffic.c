/* SPDX-License-Identifier: LGPL-2.1-or-later */

/* Puts real values into requests, and takes them out of responses. */

#include "traffic.h"

#include <string.h>

#define RULE "credentials"
#define BASIC "Basic "

/* With these, a response could hold a value in pieces, or compressed. */
static const char *const dropped_headers[] = { "If-Range", "Range", "Request-Range", "TE" };

static GPtrArray *
list_own_secrets (GPtrArray *secrets, SrtRequest *request)
{
  GPtrArray *own = g_ptr_array_new ();

  for (guint i = 0; i < secrets->len; i++)
    if (cred_secret_belongs_to (secrets->pdata[i], srt_request_get_host (request),
                                srt_request_get_port (request)))
      g_ptr_array_add (own, secrets->pdata[i]);

  return own;
}

static SrtCredReplacer *
make_injector (GPtrArray *secrets, CredSpelling spelling)
{
  SrtCredReplacer *replacer = cred_replacer_new ();

  for (guint i = 0; i < secrets->len; i++)
    cred_secret_add_injection (secrets->pdata[i], replacer, spelling);

  return replacer;
}

/* Returns the encoded user and password of Basic authentication, or NULL. */
static const char *
get_basic (const char *name, const char *value)
{
  if (value == NULL || g_ascii_strcasecmp (name, "Authorization") != 0 ||
      g_ascii_strncasecmp (value, BASIC, strlen (BASIC)) != 0)
    return NULL;

  value += strlen (BASIC);
  return value + strspn (value, " ");
}

static CredText *
replace_in_base64 (SrtCredReplacer *replacer, const char *encoded)
{
  g_autoptr (CredText) decoded = cred_text_from_base64 (encoded);
  g_autoptr (CredText) changed = cred_replacer_apply (replacer, decoded->str, decoded->len);

  return changed != NULL ? cred_text_to_base64 (changed->str, changed->len) : NULL;
}

/* Returns NULL if the value stays as it is. */
static CredText *
replace_in_header (SrtCredReplacer *replacer, const char *name, const char *value)
{
  const char *basic = get_basic (name, value);
  CredText *changed = basic != NULL ? replace_in_base64 (replacer, basic) : NULL;

  return changed != NULL ? g_string_prepend (changed, BASIC)
                         : cred_replacer_apply (replacer, value, strlen (value));
}

static gboolean
fits_header (const CredText *value)
{
  for (gsize i = 0; i < value->len; i++)
    if (value->str[i] != '\t' && g_ascii_iscntrl (value->str[i]))
      return FALSE;

  return TRUE;
}

/* Headers of one name can only be replaced together. */
static gboolean
rewrite_headers_named (SrtHttpMessage *message,
                       const char *name,
                       GStrv headers,
                       SrtCredReplacer *replacer)
{
  srt_http_message_set_header (message, name, NULL);
  for (char **header = headers; *header != NULL; header += 2)
    {
      g_autoptr (CredText) changed = NULL;

      if (g_ascii_strcasecmp (header[0], name) != 0)
        continue;

      changed = replace_in_header (replacer, header[0], header[1]);
      if (changed != NULL && !fits_header (changed))
        return FALSE;
      srt_http_message_add_header (message, header[0], changed != NULL ? changed->str : header[1]);
    }

  return TRUE;
}

/* Returns FALSE if a header cannot carry what it would get. */
static gboolean
rewrite_headers (SrtHttpMessage *message, SrtCredReplacer *replacer)
{
  g_auto (GStrv) headers = g_strdupv ((char **) srt_http_message_get_headers (message));
  g_autoptr (GHashTable) done = g_hash_table_new_full (g_str_hash, g_str_equal, g_free, NULL);

  for (char **header = headers; header != NULL && *header != NULL; header += 2)
    {
      g_autoptr (CredText) changed = replace_in_header (replacer, header[0], header[1]);

      if (changed != NULL && g_hash_table_add (done, g_ascii_strdown (header[0], -1)) &&
          !rewrite_headers_named (message, header[0], headers, replacer))
        return FALSE;
    }

  return TRUE;
}

static void
inject_into_query (GPtrArray *secrets, SrtRequest *request)
{
  const char *query = strchr (srt_request_get_target (request), '?');
  g_autoptr (SrtCredReplacer) injector = NULL;
  g_autoptr (CredText) changed = NULL;

  if (query == NULL)
    return;

  injector = make_injector (secrets, CRED_SPELLING_URL);
  changed = cred_replacer_apply (injector, query + 1, strlen (query + 1));
  if (changed != NULL)
    srt_request_set_query (request, changed->str);
}

static gboolean
has_other_than (SrtHttpMessage *message, const char *name, const char *harmless)
{
  for (const char *const *header = srt_http_message_get_headers (message);
       header != NULL && *header != NULL; header += 2)
    if (g_ascii_strcasecmp (header[0], name) == 0 && header[1][0] != '\0' &&
        g_ascii_strcasecmp (header[1], harmless) != 0)
      return TRUE;

  return FALSE;
}

static gboolean
is_compressed (SrtHttpMessage *message)
{
  return has_other_than (message, "Content-Encoding", "identity") ||
         has_other_than (message, "Transfer-Encoding", "chunked");
}

static CredSpelling
get_body_spelling (SrtHttpMessage *message)
{
  const char *header = srt_http_message_get_header (message, "Content-Type");
  g_autofree char *type =
      header != NULL ? g_ascii_strdown (header, (gssize) strcspn (header, "; \t")) : g_strdup ("");

  if (g_str_equal (type, "application/x-www-form-urlencoded"))
    return CRED_SPELLING_URL;

  return strstr (type, "json") != NULL ? CRED_SPELLING_JSON : CRED_SPELLING_RAW;
}

static void
convert_body (SrtHttpMessage *message, SrtCredReplacer *replacer)
{
  if (!cred_replacer_is_empty (replacer) && !is_compressed (message))
    srt_http_message_add_converter (message, G_CONVERTER (replacer),
                                    cred_replacer_keeps_length (replacer));
}

/* A server that is shared by many sites hands the request to the one that Host names. */
static gboolean
names_other_host (SrtRequest *request)
{
  const char *header = srt_http_message_get_header (srt_request_get_message (request), "Host");
  g_autoptr (GSocketConnectable) parsed =
      header != NULL ? g_network_address_parse (header, 0, NULL) : NULL;
  g_autofree char *host =
      parsed != NULL ? srt_host_canonicalize (
                           g_network_address_get_hostname (G_NETWORK_ADDRESS (parsed)), -1, NULL)
                     : NULL;

  return header != NULL && g_strcmp0 (host, srt_request_get_host (request)) != 0;
}

static SrtDecision *
inject (GPtrArray *secrets, SrtRequest *request)
{
  SrtHttpMessage *message = srt_request_get_message (request);
  g_autoptr (SrtCredReplacer) for_headers = make_injector (secrets, CRED_SPELLING_RAW);
  g_autoptr (SrtCredReplacer) for_body = make_injector (secrets, get_body_spelling (message));

  if (names_other_host (request))
    return srt_decision_new_deny_with_status (
        RULE, "this host gets credentials, and the Host header names another", 421);
  if (!rewrite_headers (message, for_headers))
    return srt_decision_new_deny (RULE, "a header cannot carry a credential that has a line break "
                                        "or a control character; pick the secret out with extract");

  inject_into_query (secrets, request);
  convert_body (message, for_body);
  return srt_decision_new_allow ();
}

SrtDecision *
cred_edit_request (GPtrArray *secrets, SrtRequest *request, gboolean allow_plaintext)
{
  SrtHttpMessage *message = srt_request_get_message (request);
  g_autoptr (GPtrArray) own = list_own_secrets (secrets, request);

  if (secrets->len > 0)
    srt_http_message_set_header (message, "Accept-Encoding", "identity");
  if (own->len == 0)
    return srt_decision_new_allow ();

  /* Clients offer h2c unasked, and servers mostly pass it over. One that does not is cut off. */
  if (has_other_than (message, "Upgrade", "h2c"))
    return srt_decision_new_deny (RULE, "credentials cannot be masked on an upgraded connection; "
                                        "leave this host out of injectHosts");

  for (gsize i = 0; i < G_N_ELEMENTS (dropped_headers); i++)
    srt_http_message_set_header (message, dropped_headers[i], NULL);

  return allow_plaintext || srt_request_is_secure (request) ? inject (own, request)
                                                            : srt_decision_new_allow ();
}

/* A secret's own traces leave the digits at its edges, which it shares with its neighbours. */
static void
add_basic_masking (SrtCredReplacer *masker, SrtRequest *request)
{
  const char *sent =
      get_basic ("Authorization",
                 srt_http_message_get_header (srt_request_get_message (request), "Authorization"));
  CredText *masked = sent != NULL ? replace_in_base64 (masker, sent) : NULL;

  if (masked != NULL)
    {
      g_autoptr (GBytes) from = cred_text_free_to_bytes (g_string_new (sent));
      g_autoptr (GBytes) to = cred_text_free_to_bytes (masked);

      cred_replacer_add (masker, from, to, CRED_HOLD_PREFIX);
    }
}

static SrtCredReplacer *
make_masker (GPtrArray *secrets, GPtrArray *own, SrtRequest *request)
{
  SrtCredReplacer *masker = cred_replacer_new ();

  for (guint i = 0; i < own->len; i++)
    cred_secret_add_masking (own->pdata[i], masker, CRED_HOLD_PREFIX);
  add_basic_masking (masker, request);

  /* Any other host may be in league with the command. */
  for (guint i = 0; i < secrets->len; i++)
    if (cred_secret_is_distinctive (secrets->pdata[i]) &&
        !g_ptr_array_find (own, secrets->pdata[i], NULL))
      cred_secret_add_masking (secrets->pdata[i], masker, CRED_HOLD_WORD);

  return masker;
}

/* Returns what keeps a value in @response from being found, or NULL. */
static const char *
describe_obstacle (SrtRequest *request, SrtHttpMessage *response)
{
  guint status = srt_http_message_get_status (response);

  if (status == 101)
    return "switches to another protocol";
  if (status < 200 || status == 204 || status == 304 ||
      g_str_equal (srt_request_get_method (request), "HEAD"))
    return NULL;
  if (status == 206)
    return "is only a part";

  return is_compressed (response) ? "is compressed" : NULL;
}

static gboolean
has_match_in_names (SrtHttpMessage *message, SrtCredReplacer *replacer)
{
  for (const char *const *header = srt_http_message_get_headers (message);
       header != NULL && *header != NULL; header += 2)
    {
      g_autoptr (CredText) changed = cred_replacer_apply (replacer, header[0], strlen (header[0]));

      if (changed != NULL)
        return TRUE;
    }

  return FALSE;
}

gboolean
cred_edit_response (GPtrArray *secrets,
                    SrtRequest *request,
                    SrtHttpMessage *response,
                    GError **error)
{
  g_autoptr (GPtrArray) own = list_own_secrets (secrets, request);
  g_autoptr (SrtCredReplacer) masker = make_masker (secrets, own, request);
  const char *obstacle = own->len > 0 ? describe_obstacle (request, response) : NULL;

  if (obstacle == NULL && has_match_in_names (response, masker))
    obstacle = "has one in the name of a header";
  if (obstacle == NULL && !rewrite_headers (response, masker))
    obstacle = "has a control character in a header";
  if (obstacle != NULL)
    {
      g_set_error (error, SRT_ERROR, SRT_ERROR_FAILED,
                   "credentials cannot be masked in a response that %s", obstacle);
      return FALSE;
    }

  convert_body (response, masker);
  return TRUE;
}
