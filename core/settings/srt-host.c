/* SPDX-License-Identifier: LGPL-2.1-or-later */

#include "srt-host.h"

#include "srt-address.h"
#include "srt-error.h"

#define MAX_INPUT_LENGTH 1024
#define MAX_NAME_LENGTH 253
#define MAX_LABEL_LENGTH 63

static char *
refuse (GError **error, const char *problem)
{
  g_set_error (error, SRT_ERROR, SRT_ERROR_INVALID_HOST, "not a valid host: %s", problem);
  return NULL;
}

/* A resolver reads a name that ends in such a label as an address: 2130706433, 0x7f.1. */
static gboolean
is_number (const char *label)
{
  if (g_str_has_prefix (label, "0x"))
    return label[2 + strspn (label + 2, "0123456789abcdef")] == '\0';

  return label[strspn (label, "0123456789")] == '\0';
}

static const char *
find_fault (const char *name)
{
  if (strlen (name) > MAX_NAME_LENGTH)
    return "it is longer than 253 characters";

  for (const char *label = name;;)
    {
      gsize length = strspn (label, "abcdefghijklmnopqrstuvwxyz0123456789-_");

      if (label[length] != '.' && label[length] != '\0')
        return "a name holds only letters, digits, \"-\", \"_\" and dots";
      if (length == 0)
        return "it is empty, or has a dot too many";
      if (length > MAX_LABEL_LENGTH)
        return "a part of it is longer than 63 characters";
      if (label[length] == '\0')
        return is_number (label)
                   ? "write an IPv4 address as four numbers from 0 to 255, without leading zeros"
                   : NULL;
      label += length + 1;
    }
}

static char *
canonicalize_ipv6 (char *text, GError **error)
{
  SrtAddress address;

  if (text[0] == '[' && g_str_has_suffix (text, "]"))
    {
      text[strlen (text) - 1] = '\0';
      text++;
    }
  if (!srt_address_parse (&address, text))
    return refuse (error, "it has a colon, and is not an IPv6 address");

  return srt_address_to_string (&address);
}

/* All checks come after the conversion to ASCII, which can itself produce digits, dots and
 * slashes. */
static char *
canonicalize_name (const char *text, GError **error)
{
  g_autofree char *name =
      g_str_is_ascii (text) ? g_ascii_strdown (text, -1) : g_hostname_to_ascii (text);
  SrtAddress address;
  const char *fault;

  if (name == NULL)
    return refuse (error, "it has no ASCII form");
  if (g_str_has_suffix (name, "."))
    name[strlen (name) - 1] = '\0';

  fault = find_fault (name);
  if (fault != NULL && (strchr (name, ':') != NULL || !srt_address_parse (&address, name)))
    return refuse (error, fault);

  return g_steal_pointer (&name);
}

/**
 * srt_host_canonicalize:
 * @host: (array length=length) (element-type guint8): a name or an address, as untrusted bytes
 * @length: the number of bytes, or -1 if @host ends with a NUL
 * @error: return location for an error
 *
 * Brings a host to the one form that is to be matched, resolved and logged: a name in lower-case
 * ASCII with no final dot, IPv4 as four decimal numbers, or compressed IPv6 without brackets.
 * An IPv4-mapped address becomes IPv4.
 *
 * Whatever two programs could read differently, such as `0x7f.1`, is refused with
 * %SRT_ERROR_INVALID_HOST. The message never quotes @host.
 *
 * Returns: (transfer full): the canonical host, or %NULL on error
 */
char *
srt_host_canonicalize (const char *host, gssize length, GError **error)
{
  g_autofree char *text = NULL;
  gsize size;

  g_return_val_if_fail (host != NULL || length == 0, NULL);

  size = length < 0 ? strlen (host) : (gsize) length;
  if (size == 0)
    return refuse (error, "it is empty");
  if (size > MAX_INPUT_LENGTH)
    return refuse (error, "it is longer than 253 characters");
  if (!g_utf8_validate_len (host, size, NULL))
    return refuse (error, "it holds a NUL, or bytes that are not UTF-8");

  text = g_strndup (host, size);
  return strchr (text, ':') != NULL ? canonicalize_ipv6 (text, error)
                                    : canonicalize_name (text, error);
}

/**
 * srt_host_format:
 * @host: a canonical host
 * @port: a port
 *
 * Joins a host and a port, with brackets around an IPv6 address.
 *
 * Returns: (transfer full): `HOST:PORT`
 */
char *
srt_host_format (const char *host, guint16 port)
{
  g_return_val_if_fail (host != NULL, NULL);

  return g_strdup_printf (strchr (host, ':') != NULL ? "[%s]:%u" : "%s:%u", host, port);
}
