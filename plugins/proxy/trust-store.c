/* SPDX-License-Identifier: LGPL-2.1-or-later */

/* Writes lists of roots, without the cost of parsing a certificate. */

#include "trust-store.h"

#include <string.h>

#define BEGIN "-----BEGIN CERTIFICATE-----"
#define END "-----END CERTIFICATE-----"
#define BASE64 G_CSET_A_2_Z G_CSET_a_2_z G_CSET_DIGITS "+/= \t\r\n"

#define JKS_MAGIC 0xfeedfeed
#define JKS_VERSION 2
#define JKS_TRUSTED_CERTIFICATE 2
#define JKS_DIGEST_SIZE 20

/* Returns the base64 of the next whole certificate. A block that runs into another is not one. */
static const char *
find_certificate (const char *text, gsize *size)
{
  while ((text = strstr (text, BEGIN)) != NULL)
    {
      text += strlen (BEGIN);
      *size = strspn (text, BASE64);
      if (strncmp (text + *size, END, strlen (END)) == 0)
        return text;
    }
  return NULL;
}

/* Appends the certificates in @text and nothing else, least of all a key. Returns their number. */
guint
trust_store_copy_certificates (const char *text, GString *pem)
{
  guint count = 0;

  for (gsize size; (text = find_certificate (text, &size)) != NULL; text += size, count++)
    {
      g_string_append (pem, BEGIN);
      g_string_append_len (pem, text, (gssize) size);
      g_string_append (pem, END "\n");
    }
  return count;
}

static void
append_number (GByteArray *out, guint64 number, guint width)
{
  guint64 big_endian = GUINT64_TO_BE (number);

  g_byte_array_append (out, (const guint8 *) &big_endian + sizeof big_endian - width, width);
}

static void
append_string (GByteArray *out, const char *text)
{
  append_number (out, strlen (text), 2);
  g_byte_array_append (out, (const guint8 *) text, (guint) strlen (text));
}

static void
append_entry (GByteArray *out, guint index, const char *base64, gsize size)
{
  g_autofree guint8 *der = g_malloc (size + 3);
  g_autofree char *alias = g_strdup_printf ("root-%u", index);
  int state = 0;
  guint saved = 0;
  gsize der_size = g_base64_decode_step (base64, size, der, &state, &saved);

  append_number (out, JKS_TRUSTED_CERTIFICATE, 4);
  append_string (out, alias);
  append_number (out, 0, 8); /* the date */
  append_string (out, "X.509");
  append_number (out, der_size, 4);
  g_byte_array_append (out, der, (guint) der_size);
}

/* The format asks for a hash over the password in UTF-16, a fixed phrase and the contents. The
 * password is the one that all Java installations use. */
static void
append_digest (GByteArray *out)
{
  static const guint8 prefix[] = "\0c\0h\0a\0n\0g\0e\0i\0tMighty Aphrodite";
  g_autoptr (GChecksum) checksum = g_checksum_new (G_CHECKSUM_SHA1);
  guint8 digest[JKS_DIGEST_SIZE];
  gsize size = sizeof digest;

  g_checksum_update (checksum, prefix, sizeof prefix - 1);
  g_checksum_update (checksum, out->data, out->len);
  g_checksum_get_digest (checksum, digest, &size);
  g_byte_array_append (out, digest, sizeof digest);
}

/* Returns a key store in the JKS format, which every version of Java reads. */
GBytes *
trust_store_make_java (const char *pem)
{
  GByteArray *out = g_byte_array_sized_new ((guint) strlen (pem));
  guint32 count = 0;
  guint count_offset;

  append_number (out, JKS_MAGIC, 4);
  append_number (out, JKS_VERSION, 4);
  count_offset = out->len;
  append_number (out, 0, 4);
  for (gsize size; (pem = find_certificate (pem, &size)) != NULL; pem += size)
    append_entry (out, count++, pem, size);

  count = GUINT32_TO_BE (count);
  memcpy (out->data + count_offset, &count, sizeof count);
  append_digest (out);
  return g_byte_array_free_to_bytes (out);
}
