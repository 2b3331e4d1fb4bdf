/* SPDX-License-Identifier: LGPL-2.1-or-later */

#include "srt-glob.h"

#include <ctype.h>
#include <stddef.h>
#include <stdint.h>
#include <string.h>

/* Past Unicode, so that a stray byte equals no character. */
#define STRAY_BYTE 0x200000u

static bool
at_end (const char *p)
{
  return *p == '\0' || *p == '/';
}

static uint32_t
take_char (const char **text)
{
  const unsigned char *p = (const unsigned char *) *text;
  unsigned length = p[0] < 0xc2 ? 1 : p[0] < 0xe0 ? 2 : p[0] < 0xf0 ? 3 : 4;
  uint32_t c = p[0] & (0xffu >> (length + 1));

  *text += 1;
  if (length == 1)
    return p[0] < 0x80 ? p[0] : STRAY_BYTE + p[0];

  for (unsigned i = 1; i < length; i++)
    {
      if ((p[i] & 0xc0) != 0x80)
        return STRAY_BYTE + p[0];
      c = c << 6 | (p[i] & 0x3f);
    }

  *text += length - 1;
  return c;
}

static uint32_t
take_quoted_char (const char **pattern)
{
  if (**pattern == '\\' && !at_end (*pattern + 1))
    *pattern += 1;

  return take_char (pattern);
}

/* Steps over a class such as "[:digit:]", if one is next. */
static bool
take_class (const char **pattern, uint32_t c, bool *found)
{
  static const struct
  {
    const char *name;
    int (*test) (int c);
  } classes[] = {
    { "[:alnum:]", isalnum }, { "[:alpha:]", isalpha }, { "[:blank:]", isblank },
    { "[:cntrl:]", iscntrl }, { "[:digit:]", isdigit }, { "[:graph:]", isgraph },
    { "[:lower:]", islower }, { "[:print:]", isprint }, { "[:punct:]", ispunct },
    { "[:space:]", isspace }, { "[:upper:]", isupper }, { "[:xdigit:]", isxdigit },
  };

  for (size_t i = 0; **pattern == '[' && i < sizeof classes / sizeof classes[0]; i++)
    {
      size_t length = strlen (classes[i].name);

      if (strncmp (*pattern, classes[i].name, length) == 0)
        {
          *found |= c < 0x80 && classes[i].test ((int) c);
          *pattern += length;
          return true;
        }
    }

  return false;
}

/* Returns what follows the set at @pattern, or NULL if its bracket is never closed. */
static const char *
match_set (const char *pattern, uint32_t c, bool *matched)
{
  const char *p = pattern + 1;
  bool negated = *p == '!' || *p == '^';
  bool found = false;

  p += negated;
  do
    {
      uint32_t low, high;

      if (at_end (p))
        return NULL;
      if (take_class (&p, c, &found))
        continue;

      low = high = take_quoted_char (&p);
      if (p[0] == '-' && p[1] != ']' && !at_end (p + 1))
        {
          p++;
          high = take_quoted_char (&p);
        }
      found |= low <= c && c <= high;
    }
  while (*p != ']');

  *matched = found != negated;
  return p + 1;
}

/* Matches one character against one item of the pattern, and steps over both. */
static bool
match_char (const char **pattern, const char **name)
{
  uint32_t c = take_char (name);
  const char *after;
  bool matched;

  if (**pattern == '?')
    {
      *pattern += 1;
      return true;
    }
  if (**pattern == '[' && (after = match_set (*pattern, c, &matched)) != NULL)
    {
      *pattern = after;
      return matched;
    }

  return !at_end (*pattern) && take_quoted_char (pattern) == c;
}

bool
srt_glob_match_name (const char *pattern, const char *name)
{
  /* Only the last star is ever retried, so no pattern takes exponential time. */
  const char *retry_pattern = NULL;
  const char *retry_name = NULL;

  while (*pattern == '*' || !at_end (name))
    {
      if (*pattern == '*')
        {
          retry_pattern = ++pattern;
          retry_name = name;
        }
      else if (!match_char (&pattern, &name))
        {
          if (retry_pattern == NULL)
            return false;
          take_char (&retry_name);
          pattern = retry_pattern;
          name = retry_name;
        }
    }

  return at_end (pattern);
}

const char *
srt_glob_next (const char *pattern)
{
  while (!at_end (pattern))
    pattern++;

  return pattern + (*pattern == '/');
}

bool
srt_glob_is_globstar (const char *pattern)
{
  return pattern[0] == '*' && pattern[1] == '*' && at_end (pattern + 2);
}

bool
srt_glob_is_literal (const char *pattern)
{
  for (; !at_end (pattern); take_quoted_char (&pattern))
    if (*pattern == '*' || *pattern == '?' || *pattern == '[')
      return false;

  return true;
}

bool
srt_glob_covers (const char *pattern, const char *path)
{
  const char *retry_pattern = NULL;
  const char *retry_path = NULL;

  while (*pattern != '\0')
    {
      if (srt_glob_is_globstar (pattern))
        {
          retry_pattern = pattern = srt_glob_next (pattern);
          retry_path = path;
        }
      else if (*path == '\0')
        {
          return false;
        }
      else if (srt_glob_match_name (pattern, path))
        {
          pattern = srt_glob_next (pattern);
          path = srt_glob_next (path);
        }
      else if (retry_pattern != NULL)
        {
          pattern = retry_pattern;
          path = retry_path = srt_glob_next (retry_path);
        }
      else
        {
          return false;
        }
    }

  return true;
}
