/* SPDX-License-Identifier: LGPL-2.1-or-later */

#include "sniff.h"

#include "http-head.h"

#include <string.h>

/* RFC 8446 */
#define RECORD_HANDSHAKE 22
#define RECORD_MAJOR_VERSION 3
#define CLIENT_HELLO 1
#define VERSION_AND_RANDOM_SIZE 34
#define EXTENSION_SERVER_NAME 0
#define EXTENSION_ALPN 16

/* With the records' own headers. A hello with post-quantum keys takes 2 KiB. */
#define MAX_HELLO_SIZE 20480

typedef struct
{
  const guint8 *data;
  gsize size;
} Span;

static gboolean
take (Span *span, gsize size, Span *taken)
{
  if (span->size < size)
    return FALSE;
  *taken = (Span){ span->data, size };
  *span = (Span){ span->data + size, span->size - size };
  return TRUE;
}

static gboolean
take_number (Span *span, gsize width, gsize *number)
{
  Span digits;

  if (!take (span, width, &digits))
    return FALSE;
  *number = 0;
  for (gsize i = 0; i < width; i++)
    *number = *number << 8 | digits.data[i];
  return TRUE;
}

/* Takes a length of @width bytes, and what it counts. */
static gboolean
take_vector (Span *span, gsize width, Span *vector)
{
  gsize size;

  return take_number (span, width, &size) && take (span, size, vector);
}

/* With two names, the server might read the one that was not judged. */
static gboolean
read_server_name (Span extension, TlsHello *hello)
{
  Span list, name;
  gsize type;

  if (hello->name[0] != '\0' || !take_vector (&extension, 2, &list) ||
      !take_number (&list, 1, &type) || !take_vector (&list, 2, &name) || type != 0 ||
      extension.size + list.size > 0 || name.size == 0 || name.size >= sizeof hello->name)
    return FALSE;
  for (gsize i = 0; i < name.size; i++)
    {
      if (!g_ascii_isgraph (name.data[i]))
        return FALSE;
      hello->name[i] = (char) name.data[i];
    }
  return TRUE;
}

static gboolean
read_protocols (Span extension, TlsHello *hello)
{
  Span list, name;

  if (!take_vector (&extension, 2, &list))
    return FALSE;
  hello->has_protocols = TRUE;
  while (list.size > 0)
    {
      if (!take_vector (&list, 1, &name))
        return FALSE;
      hello->offers_http |= name.size == 8 && (memcmp (name.data, "http/1.1", 8) == 0 ||
                                               memcmp (name.data, "http/1.0", 8) == 0);
    }
  return TRUE;
}

static gboolean
read_hello (Span body, TlsHello *hello)
{
  Span skipped, extension, extensions = { 0 };
  gsize type;

  /* After the random come the session, the ciphers and the compression methods. */
  if (!take (&body, VERSION_AND_RANDOM_SIZE, &skipped) || !take_vector (&body, 1, &skipped) ||
      !take_vector (&body, 2, &skipped) || !take_vector (&body, 1, &skipped) ||
      (body.size > 0 && !take_vector (&body, 2, &extensions)))
    return FALSE;

  while (extensions.size > 0)
    if (!take_number (&extensions, 2, &type) || !take_vector (&extensions, 2, &extension) ||
        (type == EXTENSION_SERVER_NAME && !read_server_name (extension, hello)) ||
        (type == EXTENSION_ALPN && !read_protocols (extension, hello)))
      return FALSE;
  return body.size == 0;
}

/* A hello may be spread over any number of records. */
static SniffKind
sniff_tls (const guint8 *data, gsize size, TlsHello *hello)
{
  g_autoptr (GByteArray) joined = g_byte_array_new ();
  Span wire = { data, MIN (size, MAX_HELLO_SIZE) };
  Span header, record;

  while (take (&wire, 3, &header) && take_vector (&wire, 2, &record))
    {
      Span message, body;

      if (header.data[0] != RECORD_HANDSHAKE || record.size == 0)
        return SNIFF_BAD_TLS;
      g_byte_array_append (joined, record.data, (guint) record.size);
      if (joined->data[0] != CLIENT_HELLO)
        return SNIFF_BAD_TLS;
      message = (Span){ joined->data + 1, joined->len - 1 };
      if (take_vector (&message, 3, &body))
        return read_hello (body, hello) ? SNIFF_TLS : SNIFF_BAD_TLS;
    }
  return size < MAX_HELLO_SIZE ? SNIFF_MAYBE_TLS : SNIFF_BAD_TLS;
}

/* Generous, so that a request which only a lax server would take is refused and not passed unseen.
 */
static SniffKind
sniff_http (const char *text, gsize size)
{
  static const char version[] = "HTTP/1.";
  gsize i = 0;

  while (i < size && g_ascii_isspace (text[i]))
    i++;
  if (i < size && !g_ascii_isalpha (text[i]))
    return SNIFF_OTHER;

  for (; i < size; i++)
    {
      if (text[i] == '\n' || (g_ascii_iscntrl (text[i]) && !g_ascii_isspace (text[i])))
        return SNIFF_OTHER;
      if (g_ascii_isspace (text[i]) && size - i >= sizeof version &&
          g_ascii_strncasecmp (text + i + 1, version, sizeof version - 1) == 0)
        return SNIFF_HTTP;
    }
  return size < HTTP_HEAD_MAX_SIZE ? SNIFF_MAYBE_HTTP : SNIFF_HTTP;
}

SniffKind
sniff_client (const guint8 *data, gsize size, TlsHello *hello)
{
  *hello = (TlsHello){ 0 };
  if (size > 0 && data[0] == RECORD_HANDSHAKE && (size == 1 || data[1] == RECORD_MAJOR_VERSION))
    return sniff_tls (data, size, hello);
  return sniff_http ((const char *) data, size);
}
